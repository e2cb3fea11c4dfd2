import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { CHECKOUT } from '../../support/concorde.js'
import { Project } from '../../support/project.js'
import { specFiles } from '../../support/specs.js'

/** With these, validation and drift find nothing in the shop. */
const COMPLETION = {
  'src/checkout/wiring.js': "import '../payments/payments.js'\n",
  'test/payments/limit.test.js':
    "// verifies: scenario.payments.always-declined\ntest('stops', () => {})\n",
}

/** The example shop, committed, with `files` added. */
export function shopWith(t, files = {}) {
  const project = new Project(t).install()
  const ignored = project.read('.gitignore')
  cpSync(join(CHECKOUT, 'share/example/project'), project.root, { recursive: true })
  const manifest = project.read('.concorde/protocol/manifest.json')
  const config = specFiles({ modules: {}, manifest })['.concorde/config.json']
  return project
    .write({ '.concorde/config.json': config, '.gitignore': ignored, ...COMPLETION, ...files })
    .commit('Start')
}

/** Runs `module COMMAND` in this process. */
export function reshape(project, command, input) {
  return project.invoke(`module ${command}`, input)
}

/** What validation and drift find, as `RULE PATH: MESSAGE`. */
export async function listFindings(project) {
  const answers = [await project.invoke('spec-validation', {}), await project.invoke('drift', {})]
  return answers.flatMap(({ findings, error, result }) => [
    ...(error ? [error.message] : []),
    ...findings.map(({ rule_id, source, message }) => `${rule_id} ${source}: ${message}`),
    ...(result?.stale_baseline ?? []).map((pair) => `stale ${JSON.stringify(pair)}`),
  ])
}

/** The Module of each file. */
export async function readOwners(project) {
  const { modules } = (await project.invoke('modules', { files: true })).result
  return Object.fromEntries(modules.flatMap(({ id, files }) => files.map((path) => [path, id])))
}
