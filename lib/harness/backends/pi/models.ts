import { tmpdir } from 'node:os'
import { Refusal } from '../../../base/errors/refusal.ts'
import { runProgram } from '../../../base/process/run.ts'
import { findAgent } from '../../../base/programs/agents.ts'
import type { ModelListing } from '../common/backend.ts'

/** Only models with a login are listed. Older releases print the table on standard error. */
export async function listModels(): Promise<ModelListing> {
  // Runs outside the project, because workers do not read the project's .pi/ folder either.
  const { stdout, stderr, failure } = await runProgram(
    [findAgent('pi'), '--no-extensions', '--list-models'],
    { cwd: tmpdir(), env: { ...process.env, PI_OFFLINE: '1' }, timeoutSeconds: 60 },
  )
  if (failure) {
    throw new Refusal({
      code: 'pi_failed',
      reason: 'environment',
      detail: `pi could not list its models: ${failure}`,
      remedy: 'Check that this works: pi --list-models',
    })
  }
  const rows = `${stdout}\n${stderr}`.matchAll(
    /^(\S+) +(\S+) +[\d.]+[KM]? +[\d.]+[KM]? +(?:yes|no)\b/gm,
  )
  return { ids: [...rows].map(([, provider, model]) => `${provider}/${model}`), isComplete: true }
}
