/**
 * `--dry-run`: runs the steps up to the first workers, and describes those in place of launching
 * them.
 */
import type { DryRunReply } from '#schemas/run-reply'
import { Scratch } from '../../base/files/scratch.ts'
import type { Reply } from '../../cli/declaration.ts'
import { type Steps, startRun } from './execute.ts'
import type { RunRequest } from './parameters.ts'
import { setUpRun } from './set-up.ts'

export async function executeDryRun(request: RunRequest, steps: Steps): Promise<Reply> {
  using scratch = new Scratch()
  using started = await startRun(request, () => scratch.path)
  const { run } = started
  const workers: DryRunReply['workers'] = []
  run.dryRunWorkers = workers
  const resources = await setUpRun(run, request)
  try {
    await steps(run)
  } catch (error) {
    // In a dry run, a worker throws once it is described. That error is expected, however the steps
    // wrapped it.
    if (workers.length === 0) throw error
  } finally {
    await resources.removeCheckout?.()
  }
  const { name, modules, binding } = run
  const workspace = binding?.workspace ?? null
  return { output: { dry_run: true, name, workspace, modules, workers } satisfies DryRunReply }
}
