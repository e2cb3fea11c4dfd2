import { spawnSync } from 'node:child_process'
import { tmpdir } from 'node:os'
import type { Offers } from '#schemas/models-reply'
import { findAgent } from '../../base/agents.ts'
import { Refusal } from '../../base/errors.ts'
import { readModelMap } from '../../base/model-map.ts'
import { asText, section, table } from '../../cli/layout.ts'

export const LISTING_BACKENDS = ['pi', 'claude'] as const

type Listing = (typeof LISTING_BACKENDS)[number]

/** Claude Code has no command that lists models. It takes these, and any model's full id. */
const CLAUDE_ALIASES = ['haiku', 'opus', 'sonnet']

/** The agent's models, each with the names that the map gives it, and the map's ids that it lacks. */
export function offersOf(backend: Listing): Offers {
  const program = findAgent(backend)
  const ids = backend === 'pi' ? modelsOfPi(program) : CLAUDE_ALIASES
  const mapped = Object.entries(readModelMap()?.value.models ?? {}).flatMap(([name, local]) =>
    local[backend] ? { name, id: local[backend] } : [],
  )
  const namesOf = (wanted: string) =>
    mapped.filter(({ id }) => id === wanted).map(({ name }) => name)
  const unlisted = mapped.filter(({ id }) => !ids.includes(id))
  const offered = new Set(backend === 'pi' ? ids : [...ids, ...unlisted.map(({ id }) => id)])
  return {
    backend,
    models: [...offered].map((id) => ({ id, names: namesOf(id) })),
    stale: backend === 'pi' ? unlisted : [],
  }
}

export function offersText({ backend, models, stale }: Offers): string {
  const rows = models.map(({ id, names }) => [id, names.join(', ')])
  return asText([
    ...(rows.length > 0
      ? table([['LOCAL ID', 'NAMES IN THE MAP'], ...rows])
      : [`${backend} has a login for no model.`]),
    ...section(
      `In the map, but not offered by ${backend}:`,
      stale.map(({ name, id }) => `${name}: ${id}`),
    ),
  ])
}

/** Only models with a login are listed. Older releases print the table on standard error. */
function modelsOfPi(program: string): string[] {
  // Outside the project, whose own .pi/ folder no worker reads either.
  const { status, stdout, stderr, error } = spawnSync(
    program,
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
  return [...rows].map(([, provider, model]) => `${provider}/${model}`)
}
