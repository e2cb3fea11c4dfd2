/** Finds the backends, so that no list of them is kept by hand. */
import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { basename } from 'node:path'
import { listIfPresent } from '../../base/files/files.ts'
import { prettyJson } from '../../base/json/json.ts'
import type { AgentFacts } from '../../base/programs/agents.ts'
import { bundle, requireBuilt } from './bundler.ts'

const FOLDER = 'lib/harness/backends'
const LIST = 'dist/backends.ts'

/**
 * Writes `#backends`, which exports NAME from each `NAME/NAME.ts` and each `presets/NAME.ts`. Returns
 * the table of their agents, for the parts that may not import Harness.
 */
export async function listBackends(): Promise<Record<string, string>> {
  const files = readdirSync(FOLDER)
    .filter((name) => existsSync(`${FOLDER}/${name}/${name}.ts`))
    .flatMap((name) => [
      `${name}/${name}.ts`,
      ...listIfPresent(`${FOLDER}/${name}/presets`).map((file) => `${name}/presets/${file.name}`),
    ])
    .filter((file) => file.endsWith('.ts'))
  const lines = files.map(
    (file) => `export { ${basename(file, '.ts')} } from '../${FOLDER}/${file}'`,
  )
  writeFileSync(LIST, `${lines.sort().join('\n')}\n`)

  const outfile = 'dist/lib/all-backends.cjs'
  await bundle({ entryPoints: [LIST], outfile })
  const backends: Record<string, { agent?: AgentFacts }> = requireBuilt(outfile)
  rmSync(outfile)
  const agents = Object.entries(backends).map(([name, { agent }]) => [name, agent])
  return { 'share/agents.json': prettyJson(Object.fromEntries(agents)) }
}
