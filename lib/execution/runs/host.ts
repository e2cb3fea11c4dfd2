import type { Binding } from '#schemas/binding'
import { chainText } from '../../base/chain-text.ts'
import { asRefusal, evidence, passedOn, Refusal } from '../../base/errors.ts'
import type { Reply } from '../../cli/declaration.ts'
import { lock } from '../../kernel/locks.ts'
import { admit } from './admission.ts'
import { announceStart } from './detach.ts'
import { endingOf, failed, type RunEnd } from './ending.ts'
import { runIdOf } from './identity.ts'
import type { Job } from './parameters.ts'
import { Run } from './run.ts'

export type Steps = (run: Run, binding: Binding) => Promise<string>

/** Carries a run from the lobby to its result. */
export async function host(job: Job, steps: Steps): Promise<Reply> {
  using begun = await begin(job)
  const { run } = begun
  announceStart()
  const admission = await admit(run, job).catch(asRefusal)
  if (admission instanceof Refusal) return reply(run, refused(run, admission))

  using _workspace = admission
  return reply(run, await endingOf(steps(run, admission.binding)))
}

/** The lock is held for the life of the run, so a run with neither it nor a result is known to be lost. */
async function begin(job: Job): Promise<Disposable & { run: Run }> {
  const id = runIdOf(job)
  const request = { holder: `concorde ${job.words}`, waitSeconds: 0, busy: 'run_exists' }
  try {
    const held = await lock(job.project, `runs/${id}`, request)
    return { ...held, run: new Run(job, id) }
  } catch (error) {
    if (error instanceof Refusal) throw error
    throw passedOn(
      asRefusal(error),
      'the run cannot be recorded, so it did not start',
      'run_unrecorded',
    )
  }
}

function refused(run: Run, cause: Refusal): RunEnd {
  if (cause.code === 'cancelled') return failed(cause)
  run.evidence.push(evidence('refused', cause.code, cause.message))
  return failed(
    passedOn(cause, `the run was refused before its first step (${cause.code})`, 'refused'),
  )
}

function reply(run: Run, end: RunEnd): Reply {
  const output = run.resultOf(end)
  const messages = output.error ? [chainText(output.error)] : []
  try {
    run.finish(output)
  } catch (error) {
    // The work is done, so its result is printed even so.
    const unsaved = passedOn(
      asRefusal(error),
      'the result was printed, but not saved',
      'result_unsaved',
    )
    messages.push(chainText(unsaved.toLink(run.reporter)))
  }
  return { output, message: messages.join('\n'), exitCode: messages.length > 0 ? 1 : 0 }
}
