import { spawnSync } from 'node:child_process'
import { tmpdir } from 'node:os'
import { Refusal } from '../../../base/errors/refusal.ts'
import { findAgent } from '../../../base/programs/agents.ts'
import type { ModelListing } from '../common/backend.ts'

/** Only models with a login are listed. Older releases print the table on standard error. */
export function listModels(): ModelListing {
  // Runs outside the project, because workers do not read the project's .pi/ folder either.
  const { status, stdout, stderr, error } = spawnSync(
    findAgent('pi'),
    ['--no-extensions', '--list-models'],
    {
      cwd: tmpdir(),
      env: { ...process.env, PI_OFFLINE: '1' },
      stdio: ['ignore', 'pipe', 'pipe'],
      encoding: 'utf8',
      timeout: 60_000,
    },
  )
  if (status !== 0) {
    throw new Refusal({
      code: 'pi_failed',
      reason: 'environment',
      detail: `pi could not list its models: ${error?.message ?? stderr.trim().slice(-1000)}`,
      remedy: 'See that this works: pi --list-models',
    })
  }
  const rows = `${stdout}\n${stderr}`.matchAll(
    /^(\S+) +(\S+) +[\d.]+[KM]? +[\d.]+[KM]? +(?:yes|no)\b/gm,
  )
  return { ids: [...rows].map(([, provider, model]) => `${provider}/${model}`), isComplete: true }
}
