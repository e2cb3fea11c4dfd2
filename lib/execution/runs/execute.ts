import { join } from 'node:path'
import type { RunResult } from '#schemas/run-result'
import { findQuestion } from '../../base/errors/question.ts'
import { asRefusal, evidence, passedOn, Refusal } from '../../base/errors/refusal.ts'
import { lock } from '../../base/locks/lock.ts'
import { stateFolder } from '../../base/project/state-folders.ts'
import { prefetchSecrets } from '../../base/secrets/known.ts'
import { startAhead } from '../../cli/call.ts'
import type { Reply } from '../../cli/declaration.ts'
import { errorMessages } from '../../cli/errors.ts'
import { trackJob } from '../../kernel/activity/track.ts'
import { findWorktreeTree } from '../../kernel/delivery/content.ts'
import { pruneOldestRuns } from '../../kernel/traces/prune.ts'
import { awaitOutcome, outcomeOfError, type RunOutcome } from './outcome.ts'
import type { RunRequest } from './parameters.ts'
import { Run } from './run.ts'
import { chooseRunId } from './run-id.ts'
import { setUpRun } from './set-up.ts'
import { prepareCheckout } from './unbound-preparation.ts'

export type Steps = (run: Run) => Promise<string>

type RunReply = Reply & { output: RunResult }

/**
 * Runs an Operation or command from start to end: sets the run up, calls its steps and saves the
 * result.
 */
export async function executeRun(request: RunRequest, steps: Steps): Promise<Reply> {
  using started = await startRun(request, (id) =>
    join(stateFolder(request.context.project, 'lobby'), id),
  )
  const { run } = started
  return await trackJob(
    run.activity,
    () => runToResult(run, request, steps),
    ({ output: { status, summary } }) => ({ status, text: summary }),
  )
}

async function runToResult(run: Run, request: RunRequest, steps: Steps): Promise<RunReply> {
  request.context.reportStarted()
  const resources = await setUpRun(run, request).catch(asRefusal)
  if (resources instanceof Refusal) return saveResult(run, outcomeOfFailedSetUp(run, resources))

  using _workspace = resources.workspaceLock
  using ahead =
    run.kind === 'operation' && run.binding ? await startAhead(run, 'run-worker') : undefined
  if (ahead) run.runWorkerProcess = ahead.runChild
  // An edit that is made during a review must not count as reviewed.
  const found = request.mayBeUnbound ? await findTree(run) : undefined
  const outcome = await awaitOutcome(
    run.unbound ? prepareCheckout(run).then(() => steps(run)) : steps(run),
  )
  await resources.removeCheckout?.()
  if (run.unbound) await pruneOldestRuns(request.context.project)
  return saveResult(run, outcome, request.mayBeUnbound ? found : await findTree(run))
}

/**
 * The run's lock is held until it ends, so a run with no lock and no result is known to have been
 * killed.
 */
export async function startRun(
  request: RunRequest,
  firstFolder: (id: string) => string,
): Promise<Disposable & { run: Run }> {
  const id = chooseRunId(request)
  const lockRequest = {
    holder: `concorde ${request.commandName}`,
    waitSeconds: 0,
    busy: 'run_exists',
  } as const
  try {
    const runLock = await lock(request.context.project, `runs/${id}`, lockRequest)
    await prefetchSecrets()
    return { ...runLock, run: new Run(request, id, firstFolder(id)) }
  } catch (error) {
    if (error instanceof Refusal) throw error
    const detail = `the run did not start, because it cannot be recorded: ${asRefusal(error).message}`
    throw passedOn(asRefusal(error), detail, 'run_unrecorded')
  }
}

function outcomeOfFailedSetUp(run: Run, cause: Refusal): RunOutcome {
  if (cause.code === 'cancelled') return outcomeOfError(cause)
  run.evidence.push(evidence('refused', cause.code, cause.message))
  const detail = `the run did not start: ${cause.locatedDetail}`
  return outcomeOfError(passedOn(cause, detail, 'refused'))
}

async function findTree({ binding, signal }: Run): Promise<string | undefined> {
  return binding && !signal.aborted ? findWorktreeTree(binding.root) : undefined
}

function saveResult(run: Run, outcome: RunOutcome, tree?: string): RunReply {
  const result = run.buildResult(outcome)
  const question = result.status === 'blocked' && findQuestion(result.error)
  const output = { ...result, ...(tree && { tree }), ...(question && { question }) }
  try {
    run.finish(output)
  } catch (error) {
    // The work is done, so the result is still printed.
    const detail = 'the result was printed, but not saved'
    const unsaved = passedOn(asRefusal(error), detail, 'result_unsaved')
    const { message } = errorMessages([output.error, unsaved.toLink(run.reporter)])
    return { output, message, exitCode: 1 }
  }
  const kept = run.evidence.flatMap(({ kind, ref }) => (kind === 'files' ? ref : []))
  const messages = errorMessages([output.error], `concorde trace show ${output.run_id}`, kept)
  return { output, ...messages, exitCode: output.error ? 1 : 0 }
}
