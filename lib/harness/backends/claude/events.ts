import type { Usage } from '#schemas/trace'
import type { Refusal } from '../../../base/errors/refusal.ts'
import { isAmount, sumUsage } from '../../../kernel/records/usage.ts'
import { agentFailed, apiFailure, parseEvent } from '../common/agents.ts'
import { type AgentOutcome, limitReached } from '../common/backend.ts'
import { type ApiEvent, ApiEvents, SYNTHETIC } from './api-events.ts'
import { estimateCost } from './prices.ts'

const CHARACTERS_PER_TOKEN = 3

interface Tokens {
  input_tokens?: number
  output_tokens?: number
  cache_read_input_tokens?: number
  cache_creation_input_tokens?: number
}

interface ResultEvent {
  type: 'result'
  subtype: string
  is_error: boolean
  result?: string
  errors?: string[]
  structured_output?: unknown
  total_cost_usd?: number
  usage?: Tokens
}

type Event =
  | ResultEvent
  | {
      type: 'assistant'
      message?: { id: string; model: string; usage?: Tokens; content?: unknown }
    }
  | { type: 'system'; subtype: string; sandbox_enabled?: boolean }

/** Follows the `stream-json` output of one Claude Code process. */
export class Events {
  result: ResultEvent | undefined
  /**
   * Claude Code silently ignores a settings file that it does not understand, and then runs the
   * shell without a sandbox.
   */
  isUnconfined = false
  readonly #needsSandbox: boolean
  readonly #replies = new Map<string, { model: string; tokens: Tokens; characters: number }>()
  readonly #api = new ApiEvents()

  constructor(needsSandbox: boolean) {
    this.#needsSandbox = needsSandbox
  }

  /** True once Claude Code has announced a retry that Concorde should make instead. */
  get isRetrying(): boolean {
    return this.#api.isRetrying
  }

  handleLine(line: string): void {
    const event = parseEvent<Event>(line)
    if (event) this.#api.handle(event as ApiEvent)
    if (event?.type === 'result') this.result = event
    if (event?.type === 'assistant' && event.message && event.message.model !== SYNTHETIC) {
      const { id, model, usage: tokens = {}, content = '' } = event.message
      // Each block of a reply comes as an event of its own.
      const characters = (this.#replies.get(id)?.characters ?? 0) + JSON.stringify(content).length
      this.#replies.set(id, { model: String(model), tokens, characters })
    }
    if (event?.type === 'system' && event.subtype === 'init') {
      this.isUnconfined = this.#needsSandbox && event.sandbox_enabled !== true
    }
  }

  finish(exitCode: number | undefined, stderr: string, session: string): AgentOutcome {
    const usage = this.measureUsage()
    const { result } = this
    if (this.isUnconfined) {
      return {
        usage,
        failure: claudeFailed('Claude Code started without its shell sandbox', stderr),
      }
    }
    if (result && !result.is_error) return { usage, result: result.structured_output }
    const report = this.#api.toReport(session)
    if (report) return { usage, ...apiFailure('claude', report, stderr), ...this.#api.counts }
    if (!result) {
      return {
        usage,
        failure: claudeFailed(`Claude Code exited with status ${exitCode} and no result`, stderr),
      }
    }
    return { usage, ...failureOf(result, stderr) }
  }

  /** A killed process reports no totals, so its replies are summed instead. */
  measureUsage(): Partial<Usage> {
    const counts = this.result?.usage
      ? [this.result.usage]
      : [...this.#replies.values()].map(({ tokens }) => tokens)
    const sum = (key: keyof Tokens) =>
      counts
        .map((tokens) => tokens[key])
        .filter(isAmount)
        .reduce((total, each) => total + each, 0)
    return {
      tokens_in: sum('input_tokens'),
      tokens_out: sum('output_tokens'),
      tokens_cache_read: sum('cache_read_input_tokens'),
      tokens_cache_write: sum('cache_creation_input_tokens'),
      cost_usd: [this.result?.total_cost_usd].find(isAmount) ?? this.#estimateCost(),
      turns: this.#replies.size,
    }
  }

  #estimateCost(): number | null {
    const costs = [...this.#replies.values()].map(({ model, tokens, characters }) => {
      const count = (key: keyof Tokens) => [tokens[key]].find(isAmount) ?? 0
      return estimateCost({
        model,
        tokensIn: count('input_tokens'),
        // An event has the count from the start of its reply, when hardly anything was written.
        tokensOut: Math.max(count('output_tokens'), characters / CHARACTERS_PER_TOKEN),
        cacheRead: count('cache_read_input_tokens'),
        cacheWrite: count('cache_creation_input_tokens'),
      })
    })
    return sumUsage(costs.map((cost_usd) => ({ cost_usd }))).cost_usd
  }
}

function failureOf(result: ResultEvent, stderr: string): Omit<AgentOutcome, 'usage'> {
  const message = [result.result, result.errors].flat().filter(Boolean).join('; ') || result.subtype
  switch (result.subtype) {
    case 'error_max_turns':
      return { failure: limitReached('max_turns', 'the worker has used all its turns') }
    case 'error_max_budget_usd':
      return { failure: limitReached('max_budget_usd', 'the worker has used all its budget') }
    case 'error_max_structured_output_retries':
      return {}
  }
  return { failure: claudeFailed(`Claude Code failed: ${message}`, stderr) }
}

function claudeFailed(detail: string, stderr: string): Refusal {
  const remedy =
    'Check that Claude Code is up to date, and that bubblewrap and socat are installed.'
  return agentFailed('claude', detail, stderr, remedy)
}
