import editedMessage from '../../../share/prompts/harness/edited.md'
import { lock } from '../../base/locks/lock.ts'
import type { Project } from '../../base/project/project.ts'
import { newWorkerRunId, stateFolder } from '../../base/project/state-folders.ts'
import type { Context } from '../../cli/context.ts'
import { tryBackUpRunCopies } from '../../kernel/kept/backups.ts'
import { pruneOldestRuns } from '../../kernel/traces/prune.ts'
import { findEditsByOthers, noteWorktree } from './continue.ts'
import { WorkerRecord } from './record.ts'
import type { RoundRequest } from './request.ts'
import { requireSameWork } from './resume.ts'
import { runRound } from './round.ts'
import { setUpWorker, withBudget } from './setup.ts'

/** Sets the worker up, and fits it to the conversation that it goes on with. It launches nothing. */
export async function prepareWorker(project: Project, request: RoundRequest) {
  const { resumed, continued } = request
  const before = resumed ?? continued
  const worker = await setUpWorker(project, request.input)
  if (before) requireSameWork(before, worker, { isNewRun: !resumed })
  worker.limits = withBudget(worker.limits, request.budget, resumed?.spent())
  const edits = continued && (await findEditsByOthers(continued, worker.plan))
  if (edits) worker.brief = `${editedMessage}\n${worker.brief}`
  return { worker, edits }
}

/** Runs one round under the worker run's lock, and keeps its record. */
export async function runRecordedRound(
  { project, signal: cancel }: Context,
  { input, resumed, continued, base, keepsWork, traceAt }: RoundRequest,
  { worker, edits }: Awaited<ReturnType<typeof prepareWorker>>,
) {
  const id = resumed?.id ?? newWorkerRunId()
  using _running = await lock(project, `runs/${id}`, {
    holder: 'concorde run-worker',
    waitSeconds: 0,
    busy: 'worker_busy',
  })
  const workerRun = {
    ...worker,
    root: project.root,
    grant: input.grant,
    outputSchema: input.resultSchema.outputSchema,
    earlier: continued,
  }
  const record =
    resumed ?? WorkerRecord.create(traceAt || stateFolder(project, 'unbound'), id, workerRun)
  const output = await runRound(worker, record, { cancel, base, keepsWork, edits })
  if (base) await noteWorktree(record, worker.plan)
  tryBackUpRunCopies(project, record.trace.folder)
  if (!traceAt) await pruneOldestRuns(project)
  return output
}
