/** Holds share/specs/ to this repository. Its root Module says how to do the same by hand. */
import { cpSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { CHECKOUT, COMMANDS } from '../support/concorde.js'
import { Project } from '../support/project.js'
import t from '../support/tap.js'

const BASELINE = '.concorde/drift.json'

/** A call of another command, such as `callCommand(project, 'issues show', …)`, or an MCP tool for one. */
const CALL = /\b(?:callCommand\(\s*(?:\{[^}]*\}|[^,']+),\s*|defineTool\()'([^']+)'/g

const copy = new Project(t)
const checkout = copy.at(CHECKOUT)

const validation = (project) => project.concorde(['spec-validation', '--strict'])
const coverage = (project) => project.concorde(['coverage', '--min', '100'])
const drift = (project) =>
  project.concorde(['drift', '--strict', '--baseline', BASELINE, '--edges', '-'], {
    input: JSON.stringify(callsIn(project)),
  })

// verifies: scenario.concorde.described
t.test('our Specs are valid, declare every dependency, and have all their tests', async (t) => {
  for (const gate of [validation, drift, coverage]) {
    const { status, json } = gate(checkout)
    const findings = json.findings.map(
      ({ source, message, remediation }) => `${source}: ${message}. ${remediation}`,
    )
    t.strictSame({ status, findings }, { status: 0, findings: [] }, gate.name)
  }
})

t.test('the baseline accepts no import, and each gate can fail', async (t) => {
  t.strictSame(checkout.readJson(BASELINE).imports, [])

  for (const path of filesOf(checkout, '.')) cpSync(checkout.path(path), copy.path(path))
  copy
    .write({
      'share/stray.txt': '',
      'lib/kernel/importing.ts': "import '../spec/command.ts'\n",
      'lib/kernel/calling.ts': "await callCommand(project, 'issues list', {})\n",
      'test/kernel/locks.test.js': null,
    })
    .git('add', '--all')

  const validated = validation(copy)
  t.equal(validated.status, 1)
  t.strictSame(sourcesOf(validated), ['share/specs/kernel/promises.md', 'share/stray.txt'])

  const drifted = drift(copy)
  t.equal(drifted.status, 1)
  t.strictSame(sourcesOf(drifted), ['lib/kernel/calling.ts', 'lib/kernel/importing.ts'])

  const covered = coverage(copy)
  t.equal(covered.status, 1)
  t.has(
    covered.json.result.scenarios.find(({ id }) => id === 'scenario.kernel.killed-holder'),
    { status: 'uncovered' },
  )
})

/** A part that runs another's executable depends on it as if it imported it. */
function callsIn(project) {
  const files = filesOf(project, 'lib').sort()
  // Any file stands for its part. A folder would not do, since some have only folders in them.
  const fileOf = (part) => files.find((path) => path.startsWith(`lib/${part}/`))
  return files.flatMap((from) =>
    [...project.read(from).matchAll(CALL)].flatMap(([, name]) => {
      const command = COMMANDS.find((each) => each.name === name)
      return command ? { from, to: fileOf(command.part) } : []
    }),
  )
}

/** The tracked files, and the new ones that may already be bound or imported. */
function filesOf(project, folder) {
  const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', folder]
  return project
    .git(...listing)
    .split('\0')
    .filter((path) => path !== '' && existsSync(join(project.root, path)))
}

function sourcesOf({ json }) {
  return [...new Set(json.findings.map(({ source }) => source))].sort()
}
