import { join } from 'node:path'
import { asRefusal, evidence, passedOn, Refusal } from '../../base/errors/refusal.ts'
import { lock } from '../../base/locks/lock.ts'
import { stateFolder } from '../../base/project/state-folders.ts'
import type { Reply } from '../../cli/declaration.ts'
import { errorMessages } from '../../cli/errors.ts'
import { admit } from './admission.ts'
import { endingOf, failed, type RunEnd } from './ending.ts'
import { runIdOf } from './identity.ts'
import type { Job } from './parameters.ts'
import { Run } from './run.ts'
import { prepare } from './unbound-preparation.ts'

export type Steps = (run: Run) => Promise<string>

/** Carries a run from the lobby to its result. */
export async function host(job: Job, steps: Steps): Promise<Reply> {
  using begun = await begin(job, (id) => join(stateFolder(job.context.project, 'lobby'), id))
  const { run } = begun
  job.context.reportStarted()
  const admission = await admit(run, job).catch(asRefusal)
  if (admission instanceof Refusal) return reply(run, refused(run, admission))

  using _workspace = admission.held
  const end = await endingOf(run.unbound ? prepare(run).then(() => steps(run)) : steps(run))
  await admission.removeCheckout?.()
  return reply(run, end)
}

/** The lock is held for the life of the run, so a run with neither it nor a result is known to be lost. */
export async function begin(
  job: Job,
  firstFolder: (id: string) => string,
): Promise<Disposable & { run: Run }> {
  const id = runIdOf(job)
  const request = { holder: `concorde ${job.words}`, waitSeconds: 0, busy: 'run_exists' }
  try {
    const held = await lock(job.context.project, `runs/${id}`, request)
    return { ...held, run: new Run(job, id, firstFolder(id)) }
  } catch (error) {
    if (error instanceof Refusal) throw error
    const detail = 'the run cannot be recorded, so it did not start'
    throw passedOn(asRefusal(error), detail, 'run_unrecorded')
  }
}

function refused(run: Run, cause: Refusal): RunEnd {
  if (cause.code === 'cancelled') return failed(cause)
  run.evidence.push(evidence('refused', cause.code, cause.message))
  const detail = `the run was refused before its first step (${cause.code})`
  return failed(passedOn(cause, detail, 'refused'))
}

function reply(run: Run, end: RunEnd): Reply {
  const output = run.resultOf(end)
  try {
    run.finish(output)
  } catch (error) {
    // The work is done, so its result is printed even so.
    const detail = 'the result was printed, but not saved'
    const unsaved = passedOn(asRefusal(error), detail, 'result_unsaved')
    const { message } = errorMessages([output.error, unsaved.toLink(run.reporter)])
    return { output, message, exitCode: 1 }
  }
  const messages = errorMessages([output.error], `concorde trace show ${output.run_id}`)
  return { output, ...messages, exitCode: output.error ? 1 : 0 }
}
