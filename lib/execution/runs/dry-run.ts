/** `--dry-run`: a run's steps up to its first workers, which are described and not launched. */
import type { Rehearsal } from '#schemas/run-reply'
import { Scratch } from '../../base/files/scratch.ts'
import type { Reply } from '../../cli/declaration.ts'
import { admit } from './admission.ts'
import { begin, type Steps } from './host.ts'
import type { Job } from './parameters.ts'

export async function rehearse(job: Job, steps: Steps): Promise<Reply> {
  using scratch = new Scratch()
  using begun = await begin(job, () => scratch.path)
  const { run } = begun
  const workers: Rehearsal['workers'] = []
  run.rehearsal = workers
  const admission = await admit(run, job)
  try {
    await steps(run)
  } catch (error) {
    // A worker that has been described throws, and the steps may have wrapped that in any way.
    if (workers.length === 0) throw error
  } finally {
    await admission.removeCheckout?.()
  }
  const { name, modules, binding } = run
  const workspace = binding?.workspace ?? null
  return { output: { dry_run: true, name, workspace, modules, workers } satisfies Rehearsal }
}
