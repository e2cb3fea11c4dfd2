import { cpSync, existsSync, readFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import type { Grant } from '#schemas/grant'
import type { Usage } from '#schemas/trace'
import { Refusal } from '../../base/errors/refusal.ts'
import { digest, digestOfValue } from '../../base/files/digest.ts'
import { listIfPresent, replaceFile, replaceJson } from '../../base/files/files.ts'
import { findWorkspaceName } from '../../kernel/records/binding.ts'
import { Trace } from '../../kernel/records/trace.ts'
import { sumUsage } from '../../kernel/records/usage.ts'
import type { ModelChoice } from '../models/choice.ts'
import type { WorkerId } from '../models/settings.ts'

export interface NewWorkerRun {
  root: string
  workerId: WorkerId
  choice: ModelChoice
  grant: Grant
  brief: string
  outputSchema: object | undefined
  /** The worker run whose conversation it goes on with. */
  earlier: WorkerRecord | undefined
}

/** The folder of a worker run: what the worker was given, and each of its rounds. */
export class WorkerRecord {
  readonly trace: Trace

  static create(parent: string, id: string, workerRun: NewWorkerRun): WorkerRecord {
    const { root, workerId, choice, grant, brief, outputSchema, earlier } = workerRun
    const folder = join(parent, id)
    const conversation = earlier?.findConversation()
    if (conversation) cpSync(conversation, join(folder, 'conversation'), { recursive: true })
    replaceJson(join(folder, 'grant.json'), grant)
    replaceFile(join(folder, 'brief.md'), brief)
    if (outputSchema) replaceJson(join(folder, 'schema.json'), outputSchema)
    const { task_type, modules, context_identity } = grant
    const digests = { grant_digest: digestOfValue(grant), brief_digest: digest(brief) }
    const place = { workspace: findWorkspaceName(root), task_type, modules, context_identity }
    const metadata = { ...workerId, ...choice, ...place, ...digests }
    // Relative, because a task's folder moves when the task ends.
    const data = { root, continues: earlier && relative(folder, earlier.path()) }
    return new WorkerRecord(Trace.start(folder, { id, kind: 'worker-run', metadata, data }))
  }

  /** For `--continue-from`. */
  static openFolder(folder: string): WorkerRecord {
    const trace = Trace.read(folder)
    if (trace?.node.kind === 'worker-run') return new WorkerRecord(trace)
    throw conversationGone(folder)
  }

  static open(parent: string, id: string): WorkerRecord {
    const trace = /^w-[\w-]+$/.test(id) ? Trace.read(join(parent, id)) : undefined
    if (trace) return new WorkerRecord(trace)
    throw new Refusal({
      code: 'unknown_run',
      detail: `there is no worker run "${id}" in ${parent}`,
      remedy: 'Give the "worker_run" that the first round printed, and the same --trace-at.',
    })
  }

  private constructor(trace: Trace) {
    this.trace = trace
  }

  get id(): string {
    return this.trace.node.id
  }

  get root(): string {
    return String(this.trace.node.content?.data.root)
  }

  get workerId(): WorkerId {
    const { operation, worker } = this.trace.node.metadata as unknown as WorkerId
    return { operation, worker }
  }

  path(...segments: string[]): string {
    return join(this.trace.folder, ...segments)
  }

  /** The rounds that were begun, in order. */
  rounds(): Trace[] {
    const numbers = listIfPresent(this.path('rounds')).map(({ name }) => Number(name))
    return numbers
      .sort((left, right) => left - right)
      .flatMap((n) => Trace.read(this.path('rounds', `${n}`)) ?? [])
  }

  spent(): Usage {
    return sumUsage(this.rounds().map(({ node }) => node.usage))
  }

  /** The rounds of the whole conversation, beginning with those of the worker runs that this one continues. */
  allRounds(): Trace[] {
    return [...this.#earlierRounds(), ...this.rounds()]
  }

  /** The folder of the agent's own session. There is none to go on with until the model has replied. */
  findConversation(): string | undefined {
    if (!this.allRounds().some(hasReply)) return undefined
    const folder = this.path('conversation')
    if (listIfPresent(folder).some(({ name }) => name.endsWith('.jsonl'))) return folder
    throw conversationGone(folder)
  }

  /**
   * What the worker was told in the conversation so far. If an earlier worker run ended before the model
   * replied, its last messages may be in no session, so they become part of the next one.
   */
  messages(): string[] {
    const read = (rounds: Trace[]) =>
      rounds
        .map(({ folder }) => join(folder, 'message.md'))
        .filter(existsSync)
        .map((file) => readFileSync(file, 'utf8'))
    const earlier = this.#earlierRounds()
    const heard = earlier.findLastIndex(hasReply) + 1
    const [first = '', ...rest] = read(this.rounds())
    const opening = [...read(earlier.slice(heard)), first].join('\n\n')
    return [...read(earlier.slice(0, heard)), opening, ...rest]
  }

  #earlierRounds(): Trace[] {
    const { continues } = this.trace.data
    return continues ? WorkerRecord.openFolder(this.path(String(continues))).allRounds() : []
  }

  /** A round that was resumed under another grant than the first keeps that one too. */
  startRound(number: number, message: string, grant: Grant): Trace {
    const folder = this.path('rounds', `${number}`)
    const isFirstGrant = digestOfValue(grant) === this.trace.node.metadata.grant_digest
    if (!isFirstGrant) replaceJson(join(folder, 'grant.json'), grant)
    if (number > 1) this.trace.reopen()
    replaceFile(join(folder, 'message.md'), message)
    return Trace.start(folder, { id: `${this.id}.${number}`, kind: 'worker-round' })
  }
}

/** Never true on the `command` backend, which counts no turns, and is sent all messages each time. */
function hasReply({ node }: Trace): boolean {
  return Boolean(node.usage.turns)
}

function conversationGone(folder: string): Refusal {
  return new Refusal({
    code: 'not_resumable',
    reason: 'environment',
    detail: `the worker's conversation is no longer in ${folder}`,
    remedy: 'Start a new worker.',
  })
}
