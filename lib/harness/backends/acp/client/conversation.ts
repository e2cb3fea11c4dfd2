import type {
  ClientContext,
  PromptResponse,
  RequestPermissionRequest,
  RequestPermissionResponse,
  SessionNotification,
} from '@agentclientprotocol/sdk'
import type { Usage } from '#schemas/trace'
import briefPrompt from '../../../../../share/prompts/harness/acp-brief.md'
import invalidPrompt from '../../../../../share/prompts/harness/acp-invalid.md'
import refusedPrompt from '../../../../../share/prompts/harness/acp-refused.md'
import { asRefusal } from '../../../../base/errors/refusal.ts'
import { readIfPresent } from '../../../../base/files/files.ts'
import { isObject } from '../../../../base/json/json.ts'
import { Levels } from '../../../../base/ownership/levels.ts'
import { sumUsage } from '../../../../kernel/records/usage.ts'
import { ResultSchema } from '../../../worker/result.ts'
import { findResult } from './find-result.ts'
import { judgeCall, type Rules } from './permission.ts'
import { type End, type Job, print } from './protocol.ts'
import { openSession } from './session.ts'
import { Turns } from './turns.ts'

/** How often the model is asked again for a result that fits the schema. */
const MOST_CORRECTIONS = 2

/** One launch of the agent: it is prompted until it gives a valid result, or a limit is reached. */
export class Conversation {
  id: string | undefined
  /** False until the first prompt. Until then, updates replay an earlier conversation. */
  hasBegun = false
  readonly #job: Job
  readonly #rules: Rules
  readonly #turns: Turns
  #agent: ClientContext | undefined
  #tokens: Partial<Usage> = {}
  #cost: { before: number; now?: number } = { before: 0 }
  #lastUsage = ''
  #hookRefusals = 0
  #hasFailed = false
  /** The reasons for refusals that the model has not been told. */
  readonly #untold = new Set<string>()
  #limit: 'max_turns' | 'max_budget_usd' | undefined

  constructor(job: Job) {
    this.#job = job
    this.#rules = { ...job, levels: new Levels(job.boundary) }
    this.#turns = new Turns(job.countsReplies)
  }

  async run(agent: ClientContext): Promise<End> {
    const { earlier, prompt, resultSchema, outputSchema } = this.#job
    const { id, isResumed } = await openSession(agent, this.#job)
    ;[this.#agent, this.id] = [agent, id]
    print({ type: 'session', id, isResumed })
    const resumed = isResumed ? earlier : undefined
    this.#turns.mayRepeatUsage = isResumed && this.#job.repeatsUsage === true
    this.#cost.before = resumed?.cost ?? 0
    const schema = outputSchema
      ? await ResultSchema.parse(Buffer.from(JSON.stringify(outputSchema)), 'the schema')
      : ResultSchema.ANY_OUTPUT

    // The fixed opening also keeps a leading slash from running one of the agent's own commands.
    let text = `${briefPrompt}\n${JSON.stringify(resultSchema)}\n\n${resumed?.prompt ?? prompt}`
    for (let [corrections, prompts] = [0, 1]; ; prompts++) {
      const response = await this.#prompt(agent, id, text)
      const failure = this.#findFailure(response)
      if (failure) return failure
      const result = findResult(this.#turns.lastWords)
      const fault = findFault(schema, result)
      if (this.#untold.size > 0) text = `${refusedPrompt}\n${[...this.#untold].join('\n')}`
      else if (fault && corrections++ < MOST_CORRECTIONS) text = `${invalidPrompt}\n${fault}`
      else return { kind: 'result', result }
      this.#untold.clear()
      // An agent that counts no reply must not be prompted for ever.
      const limit = this.#limit ?? this.#findSpentLimit(Math.max(prompts, this.#turns.count))
      if (limit) return { kind: 'limit', limit }
    }
  }

  notice({ sessionId, update }: SessionNotification): void {
    if (!this.hasBegun || sessionId !== this.id) return
    this.#printHookRefusals()
    const { keys = [], value } = this.#job.failureMark ?? {}
    const marked = keys.reduce<unknown>(
      (at, key) => (isObject(at) ? at[key] : undefined),
      update._meta,
    )
    this.#hasFailed ||= value !== undefined && marked === value
    const asksAgain = this.#turns.add(update)
    if (update.sessionUpdate === 'usage_update' && update.cost?.currency === 'USD') {
      this.#cost.now = update.cost.amount
    }
    this.#printUsage()
    const isOver = asksAgain || this.#turns.count > this.#job.turnsLeft
    if (!isOver || this.#limit) return
    this.#limit = this.#findSpentLimit(this.#turns.count)
    if (this.#limit) this.#agent?.notify('session/cancel', { sessionId }).catch(() => {})
  }

  answer({ toolCall, options }: RequestPermissionRequest): RequestPermissionResponse {
    const cancelled = { outcome: { outcome: 'cancelled' } } as const
    if (this.#limit) return cancelled
    const denial = judgeCall(this.#turns.complete(toolCall), this.#rules)
    if (denial) {
      print({ type: 'refusal', ...denial })
      this.#untold.add(denial.reason)
    }
    // "Always" would answer for later calls too. Of two rejections, the last ends the turn soonest.
    const option = options.findLast(({ kind }) => kind === (denial ? 'reject_once' : 'allow_once'))
    return option ? { outcome: { outcome: 'selected', optionId: option.optionId } } : cancelled
  }

  flush(): void {
    this.#printHookRefusals()
    this.#turns.flush()
  }

  #printHookRefusals(): void {
    const { hookLog } = this.#job
    const lines = (hookLog && readIfPresent(hookLog)?.toString().split('\n').slice(0, -1)) || []
    for (const line of lines.slice(this.#hookRefusals))
      print({ type: 'refusal', ...JSON.parse(line) })
    this.#hookRefusals = lines.length
  }

  async #prompt(agent: ClientContext, sessionId: string, text: string): Promise<PromptResponse> {
    print({ type: 'prompt', text })
    this.hasBegun = true
    this.#turns.begin()
    const response = await agent.request('session/prompt', {
      sessionId,
      prompt: [{ type: 'text', text }],
    })
    // The last updates came before the response, but their handlers may not have run yet.
    await new Promise(setImmediate)
    this.flush()
    print({ type: 'turn', response })
    this.#tokens = sumUsage([this.#tokens, readTokens(response)])
    this.#printUsage()
    return response
  }

  #findFailure({ stopReason }: PromptResponse): End | undefined {
    if (this.#hasFailed)
      return { kind: 'error', isInTurn: true, message: this.#turns.lastChunk.trim() }
    if (stopReason === 'end_turn') return undefined
    if (this.#limit) return { kind: 'limit', limit: this.#limit }
    // Some agents take a rejection as the end of their turn.
    if (stopReason === 'cancelled' && this.#untold.size > 0) return undefined
    return { kind: 'stopped', reason: stopReason }
  }

  #findSpentLimit(turns: number) {
    const { turnsLeft, budgetLeft } = this.#job
    if (turns >= turnsLeft) return 'max_turns'
    return budgetLeft !== null && (this.#spent ?? 0) >= budgetLeft ? 'max_budget_usd' : undefined
  }

  /** An agent that does not know a model's price reports 0. */
  get #spent(): number | undefined {
    const { before, now } = this.#cost
    return now ? Number((now < before ? now : now - before).toFixed(9)) : undefined
  }

  #printUsage(): void {
    const usage = { ...this.#tokens, cost_usd: this.#spent, turns: this.#turns.count }
    if (JSON.stringify(usage) === this.#lastUsage) return
    this.#lastUsage = JSON.stringify(usage)
    print({ type: 'usage', usage, sessionCost: this.#cost.now ?? this.#cost.before })
  }
}

function findFault(schema: ResultSchema, result: unknown): string | undefined {
  if (result === undefined) return 'Your last message has no valid JSON object with a "status".'
  try {
    schema.validate(result, { needsOutput: true })
    return undefined
  } catch (error) {
    return asRefusal(error).fields.detail
  }
}

/** The protocol has not settled this field yet, so the SDK does not check it. */
function readTokens(response: object): Partial<Usage> {
  const { usage } = response as { usage?: Record<string, number> }
  if (!isObject(usage)) return {}
  const { inputTokens, outputTokens, cachedReadTokens, cachedWriteTokens } = usage
  return {
    tokens_in: inputTokens,
    tokens_out: outputTokens,
    tokens_cache_read: cachedReadTokens,
    tokens_cache_write: cachedWriteTokens,
  }
}
