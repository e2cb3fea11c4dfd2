import t from '../support/tap.js'
import { layeredProject } from './queries/layered.js'

const REGISTRY = '.concorde/specs.json'
const project = layeredProject(t)

t.test('registry --check reports a stale record, and --write refreshes it', async (t) => {
  const registry = project.editJson(REGISTRY, (value) => Object.assign(value, { $schema: 'x' }))
  const stale = registry.read(REGISTRY)
  project.editJson('specs/api/module.md.json', ({ module }) => {
    Object.assign(module, { title: 'API', uses: [] })
  })

  const { status, json } = project.concorde(['registry', '--check'])
  t.strictSame([status, json.status, json.result.stale], [1, 'invalid', ['module.api']])
  const [{ line, ...finding }] = json.findings
  t.match(finding, { rule_id: 'CHK.registry.mirror', source: REGISTRY, message: /title, uses$/ })
  t.match(stale.split('\n')[line], '"id": "module.api"')
  t.equal(project.read(REGISTRY), stale)
  t.match(project.concorde(['registry', '--check', '--jq', '.status']), { status: 1 })

  const written = { status: 0, json: { artifacts: [REGISTRY] }, stderr: /git commit/ }
  t.match(project.concorde(['registry', '--write']), written)
  const fresh = JSON.parse(stale)
  Object.assign(fresh.modules[2], { title: 'API', uses: [] })
  t.strictSame(project.readJson(REGISTRY), fresh)
  t.match(project.concorde(['registry', '--check']), { status: 0, json: { status: 'success' } })
})

t.test('registry --write leaves a fresh registry as it was typed', async (t) => {
  const typed = `\ufeff${JSON.stringify(project.readJson(REGISTRY))}\r\n`
  project.write({ [REGISTRY]: typed })
  t.equal(project.concorde(['registry', '--write']).json.status, 'unchanged')
  t.equal(project.read(REGISTRY), typed)
})

t.test('registry needs exactly one mode', async (t) => {
  for (const flags of [[], ['--write', '--check']]) {
    t.match(project.concorde(['registry', ...flags]), { status: 3, stderr: /--write or --check/ })
  }
})
