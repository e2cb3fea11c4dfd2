import { join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import type { ViewAudit } from '#schemas/view-audit'
import type { WorkerResult } from '#schemas/worker-result'
import type { WorkerRound } from '#schemas/worker-round'
import { isPausedByApi } from '../../base/errors/api-error.ts'
import { asRefusal, evidence, Refusal } from '../../base/errors/refusal.ts'
import { ignoreFullDisk, requireDiskSpace } from '../../base/files/disk-space.ts'
import { replaceFile, replaceJson } from '../../base/files/files.ts'
import type { ActivitySource } from '../../kernel/activity/record.ts'
import type { Trace } from '../../kernel/records/trace.ts'
import { readOnly } from '../../kernel/sandbox/mounts.ts'
import { SandboxScratch } from '../../kernel/sandbox/scratch.ts'
import { auditAndApply } from '../apply/audit-and-apply.ts'
import { draftListOf } from '../apply/drafts.ts'
import { HISTORY_FOLDER } from '../backends/common/folders.ts'
import { layOutView } from '../view/view.ts'
import { RoundActivity, trackRound } from './activity.ts'
import type { Attempt } from './attempt.ts'
import { writeHistory } from './history.ts'
import {
  findUnappliedRound,
  restoreKeptWork,
  retireKeptWork,
  withLastChanges,
} from './kept-work.ts'
import type { WorkerRecord } from './record.ts'
import { type ResultSchema, toWorktreePath } from './result.ts'
import { runAgentWithRetries } from './retry.ts'
import { explainHowToResume, findRoundFailure } from './round-failure.ts'
import type { PreparedWorker } from './setup.ts'

const TRANSCRIPT = 'transcript.jsonl'

/** What is known of a round so far. It is recorded however the round ends. */
interface Progress {
  usage?: Attempt['usage']
  worker?: WorkerResult
  audit?: ViewAudit
}

export interface RoundOptions {
  cancel: AbortSignal
  /** The commit at which the task's change begins. With it, the worker gets the history as files. */
  base: string | undefined
  /** Whether to begin with the granted changes of the last round, if those were not applied. */
  keepsWork: boolean
  /** The patch of what others have changed since the worker last worked. */
  edits: Buffer | undefined
}

interface StartedRound extends RoundOptions {
  round: Trace
  /** The folder of the round whose granted changes it begins with. */
  keptFrom: string | undefined
  activity: RoundActivity
}

/** Runs one round: the agent works in a fresh view, then its changes are audited and applied. */
export function runRound(
  worker: PreparedWorker,
  record: WorkerRecord,
  options: RoundOptions,
): Promise<WorkerRound> {
  return trackRound(worker.plan.project, record, (source) =>
    runAndRecord(worker, record, options, source),
  )
}

async function runAndRecord(
  worker: PreparedWorker,
  record: WorkerRecord,
  options: RoundOptions,
  source: ActivitySource,
): Promise<WorkerRound> {
  const earlier = record.allRounds()
  const number = record.rounds().length + 1
  const keptFrom = options.keepsWork ? findUnappliedRound(earlier) : undefined
  const message = withLastChanges(worker.brief, earlier, keptFrom)
  const round = record.startRound(number, message, worker.plan.grant)

  using activity = new RoundActivity(source, round.node.id)
  const progress: Progress = {}
  const failure = await runAgentAndApply(
    worker,
    record,
    { ...options, round, keptFrom, activity },
    progress,
  ).catch(asRefusal)
  const { audit = null, usage } = progress
  const status = !failure ? 'ok' : failure.code === 'worker_blocked' ? 'blocked' : 'failed'
  const actor = `Workers run ${record.id} (${worker.plan.grant.task_type} worker)`
  const error = failure?.toLink({ level: 'workers', actor }) ?? null
  error?.evidence.push(evidence('transcript', record.path(TRANSCRIPT)))
  // A run that contains this round names its own command.
  if (error && source.run === record.id && isPausedByApi(error)) {
    error.recommendation += ` ${explainHowToResume(worker.plan.project, record, audit)}`
  }

  ignoreFullDisk(() => {
    if (audit) replaceJson(join(round.folder, 'audit.json'), audit)
    if (progress.worker) replaceJson(join(round.folder, 'worker.json'), progress.worker)
  })
  const artifacts = [
    'message.md',
    'grant.json',
    'audit.json',
    'worker.json',
    'stderr.log',
    'granted.patch',
    'outside.patch',
  ]
  const measured = Object.entries(usage ?? {}).filter(([, value]) => value !== null)
  round.end({
    status,
    error,
    usage: Object.fromEntries(measured),
    artifacts,
    data: { applied: audit?.applied ?? false },
  })
  record.trace.end({
    status,
    error,
    artifacts: ['grant.json', 'brief.md', 'schema.json', TRANSCRIPT],
  })
  return {
    worker_run: record.id,
    status,
    worker: progress.worker ?? null,
    audit,
    usage: round.node.usage,
    error,
    round: number,
    rounds_left: Math.max(0, worker.limits.rounds + 1 - number),
    total_usage: record.spent(),
    model: worker.choice,
    folder: record.path(),
  }
}

async function runAgentAndApply(
  { plan, agent, limits, workerId, resultSchema, brief }: PreparedWorker,
  record: WorkerRecord,
  { round, cancel, base, keptFrom, edits, activity }: StartedRound,
  progress: Progress,
): Promise<Refusal | undefined> {
  const { root } = plan.project
  requireDiskSpace(plan.project.primary)
  using scratch = new SandboxScratch()
  const history = scratch.folder('history')
  // Git is started first, and works while the files are copied.
  const [, view] = await Promise.all([
    base && writeHistory(plan, base, history),
    setImmediate().then(() => layOutView(plan, scratch)),
  ])
  if (edits) replaceFile(join(history, 'since.diff'), edits)
  const isRestored =
    keptFrom && (await restoreKeptWork(view, { from: keptFrom, history, round, brief }, scratch))
  view.sandbox.mounts.push(readOnly(history, HISTORY_FOLDER))
  const outcome = await runAgentWithRetries({
    agent,
    limits,
    view,
    cancel,
    activity,
    spent: record.spent(),
    transcript: record.path(TRANSCRIPT),
    stderrLog: join(round.folder, 'stderr.log'),
    request: {
      root,
      grant: plan.grant,
      worker: workerId.worker,
      round: record.allRounds().length,
      messages: record.messages(),
      resultSchema: resultSchema.schema,
      outputSchema: resultSchema.outputSchema,
      conversation: record.path('conversation'),
      scratch,
      paths: view.sandbox.paths,
    },
  })
  progress.usage = outcome.usage

  const workerResult = validateWorkerResult(outcome, resultSchema)
  if (!(workerResult instanceof Refusal)) progress.worker = workerResult
  const proposed =
    progress.worker?.status === 'ok' ? (progress.worker.proposed_deletions ?? []) : []
  activity.add({ kind: 'action', text: 'auditing the changes' })
  const applyResult = await auditAndApply(view, {
    endedByItself: outcome.endedByItself,
    deletions: proposed.map((path) => toWorktreePath(root, path)),
    folder: round.folder,
    draftList: draftListOf(plan.project, record.path()),
    scratch,
    stop: cancel,
  })
  progress.audit = applyResult.audit
  if (isRestored) retireKeptWork(keptFrom, applyResult.audit)
  activity.addViolations(applyResult.audit)
  return findRoundFailure({
    root,
    actor: `${workerId.worker} (${record.id})`,
    agent,
    outcome,
    workerResult,
    applyResult,
  })
}

function validateWorkerResult(
  { result, isPlainText }: Attempt,
  resultSchema: ResultSchema,
): WorkerResult | Refusal {
  try {
    return resultSchema.validate(result, { needsOutput: !isPlainText })
  } catch (error) {
    return asRefusal(error)
  }
}
