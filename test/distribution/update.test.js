import { existsSync, renameSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { codesOf, DISPATCHER, VERSION } from '../support/concorde.js'
import { Project, projectWith } from '../support/project.js'
import {
  advance,
  commitAsTold,
  contentsOf,
  killer,
  MARK,
  RECEIPT,
  release,
  SKILL,
} from '../support/releases.js'
import t from '../support/tap.js'
import { deliveredTask, merging, opening } from '../support/tasks.js'
import { IS_THOROUGH } from '../support/users.js'

const newer = advance(release(t))
const updating = ['update', '--from', newer.root]
const specified = (t, more) =>
  projectWith(t, { modules: { a: { binds: ['src/'] } }, files: { 'src/a.txt': 'a' }, ...more })
const rulesOf = ({ json }) => json.findings.map(({ rule_id }) => rule_id)

t.test('update installs the new code, binds its Protocol and lists the open tasks', async (t) => {
  const project = specified(t)
  const { worktree } = project.concorde(opening('open')).json.record
  const updated = project.concorde(updating)
  t.match(updated.json, {
    receipt: { version: '9.0.0' },
    update: { state: 'unvalidated', from: VERSION, protocol: { to: { version: '13.9.0' } } },
    open_tasks: [{ id: 'open', branch: 'concorde/open', worktree }],
    next: [/Protocol/, /spec-validation/, /git add/, /into the task open/],
  })
  t.strictSame(project.readJson(MARK), updated.json.update)
  t.equal(project.concorde(['--version']).stdout, 'concorde 9.0.0\n')
  t.equal(commitAsTold(project, updated).status, 0)
  t.equal(project.status(), '')
  t.equal(project.at(worktree).concorde(['modules']).status, 0, 'the task keeps working')

  t.equal(project.concorde(['spec-validation', 'module.a']).status, 0)
  t.ok(project.has(MARK), 'one Module is not the project')
  const passed = project.concorde(['spec-validation', '--strict'])
  t.strictSame([passed.status, rulesOf(passed)], [0, ['CONCORDE-UPDATE-002']])
  t.strictSame(rulesOf(project.concorde(['spec-validation'])), [])
})

t.test('an update to the same release asks for nothing, and keeps an earlier mark', async (t) => {
  const project = specified(t, { parts: ['spec'] })
  const before = contentsOf(project)
  t.hasStrict(project.concorde(['update']), { status: 0, json: { update: null, next: [] } })
  t.strictSame(contentsOf(project), before)

  const first = project.concorde(updating)
  commitAsTold(project, first)
  t.match(project.concorde(updating).json, { update: null, next: [/spec-validation/] })
  t.strictSame(project.readJson(MARK), first.json.update)
})

// verifies: scenario.distribution.repair
t.test('after an update nothing merges but the repair, whatever the checks', async (t) => {
  const project = specified(t).write({ 'stray.txt': 'unbound' }).commit()
  commitAsTold(project, project.concorde(updating))
  t.strictSame(rulesOf(project.concorde(['spec-validation'])), [
    'CHK.binds.unbound',
    'CONCORDE-UPDATE-001',
  ])
  deliveredTask(project, 'feature')
  const merge = (name) => project.concorde(merging(name, '--check', 'true'))
  t.same(codesOf(merge('feature').json.error), ['check_failed', 'check_failed'])
  deliveredTask(project, 'repair', { 'stray.txt': null })
  t.strictSame([merge('repair').status, merge('feature').status, project.has(MARK)], [0, 0, false])
})

t.test('the launcher takes the Concorde that it came from, and can add parts', async (t) => {
  const source = release(t)
  const project = new Project(t)
  source.concorde(['install', project.root, '--parts', 'kernel'])
  project.launcher = project.path('.concorde/bin/concorde')
  t.match(project.concorde(['install', '--parts', 'issues']).json.parts, { issues: VERSION })

  advance(source)
  t.match(project.concorde(['install', '--parts', 'spec']).json.error, { code: 'update_required' })
  const { json } = project.concorde(['update', '--parts', 'spec'])
  t.strictSame(Object.keys(json.receipt.parts), ['distribution', 'spec', 'kernel', 'issues'])
  t.strictSame([json.receipt.version, json.update], ['9.0.0', null], 'no Specs, so no mark')

  renameSync(source.root, `${source.root}-moved`)
  t.match(project.concorde(['update']).json.error, { code: 'source_missing' })
  t.match(project.concorde(['update', '--from', '..']).json.error, { code: 'source_missing' })
  t.match(project.concorde(['install']).json.error, { code: 'part_missing' })
  t.equal(project.concorde(['update', '--from', `${source.root}-moved`]).status, 0)
})

/** How the launcher of 0.1.0 hands a command over to a newer release. Its loader reads only plain files. */
const HANDOVER = `
  const { dirname, resolve } = require('node:path')
  const load = (file) => {
    const source = require('node:fs').readFileSync(file, 'utf8').replace(/^#!/, '//')
    const module = { exports: {} }
    const inner = (id) => (id.startsWith('.') ? load(resolve(dirname(file), id)) : require(id))
    const run = new Function('module', 'exports', 'require', '__dirname', source)
    run(module, module.exports, inner, dirname(file))
    return module.exports
  }
  const [file, root] = process.argv.slice(1)
  load(file).default.invoke({ root, parts: ['spec'] }).then(({ output }) => console.log(JSON.stringify(output)))`

// verifies: scenario.distribution.handed-over
t.test('release 0.1.0 can hand an update or an install over to this one', async (t) => {
  const project = specified(t, { parts: ['spec'] })
  const handOver = (name) => {
    const file = newer.path(`dist/bin/concorde-${name}.cjs`)
    return JSON.parse(project.run(['node', '--eval', HANDOVER, file, project.root]).stdout)
  }
  t.hasStrict(handOver('update'), { receipt: { version: '9.0.0' } })
  t.hasStrict(handOver('install'), { version: '9.0.0' })
})

t.test('update and uninstall refuse while a run is going, and name it', async (t) => {
  const wait = { id: 'check.wait', argv: ['sleep', '60'], timeout_seconds: 60 }
  const project = specified(t).write({ '.concorde/checks/module.a.json': { checks: [wait] } })
  const { child, ended } = project.start(['check'])
  while (!project.has('.concorde/unbound')) await sleep(20)
  for (const args of [updating, ['uninstall']]) {
    const error = { code: 'concorde_busy', detail: /r-\d.*concorde check/ }
    t.match(project.concorde(args), { status: 1, json: { error } })
  }
  child.kill('SIGKILL')
  await ended
  t.equal(project.concorde(updating).status, 0, 'a killed run holds nothing up')
})

t.test('a configuration that cannot be rebound refuses, with nothing written', async (t) => {
  const project = specified(t, { parts: ['spec'] }).write({ '.concorde/config.json': '{"a": ' })
  const before = contentsOf(project)
  t.match(project.concorde(updating).json.error, { code: 'invalid_config' })
  t.strictSame(contentsOf(project), before)
})

/** At which of its writes the update is killed: each one, or each third. */
const STRIDE = IS_THOROUGH ? 1 : 3

function killedAt(t, template, n) {
  const project = new Project(t).write({ '../killer.cjs': killer(n) })
  project.write({ '.git': null }).run(['cp', '-a', `${template.root}/.`, '.'])
  project.launcher = project.path('.concorde/bin/concorde')
  const env = { NODE_OPTIONS: `--require ${project.path('../killer.cjs')}` }
  return project.concorde(updating, { env }).status === null ? project : undefined
}

// verifies: scenario.distribution.killed
t.test('killed at any write, update leaves the old installation or the new one', async (t) => {
  const template = specified(t, { parts: ['spec'] })
  const outcomes = new Set()
  for (
    let n = 1, project = killedAt(t, template, n);
    project;
    project = killedAt(t, template, 1 + STRIDE * n++)
  ) {
    const modules = project.concorde(['modules'])
    const outcome = [
      modules.status,
      project.readJson(RECEIPT).version,
      project.readJson('.concorde/framework/dist/commands.json').version,
      project.readJson('.concorde/config.json').protocol.version,
      project.has(MARK),
      project.status() === '',
    ]
    outcomes.add(outcome.join(' '))
  }
  t.strictSame(
    [...outcomes],
    [`0 ${VERSION} ${VERSION} 13.0.0 false true`, '0 9.0.0 9.0.0 13.9.0 true false'],
  )
})

t.test('what the user saves after a kill is not overwritten', async (t) => {
  const template = specified(t, { parts: ['spec'] }).write({ 'CLAUDE.md': 'Mine\n' })
  const isJournalled = (project) => existsSync(project.path('.git/concorde/install-journal.json'))
  let project = killedAt(t, template, 1)
  for (let n = 2; !isJournalled(project); n++) project = killedAt(t, template, n)
  project.write({ 'CLAUDE.md': 'Mine, and more\n' })
  t.equal(project.concorde(['--version']).stdout, 'concorde 9.0.0\n')
  t.equal(project.read('CLAUDE.md'), 'Mine, and more\n')
})

t.test('update takes over what the Python implementation installed', async (t) => {
  const workflow = '.claude/workflows/concorde-brownfield.js'
  const project = new Project(t).write({ 'src/a.txt': 'a' }).install()
  const proposal = project.concorde(['init', '--propose', '--name', 'Old']).stdout
  project.concorde(['init', '--apply', '--proposal', '-'], { input: proposal })
  const report = {
    ...{ report_key: 'k', tier: 'suggestion', severity: 'low', type: 'limitation', evidence: [] },
    ...{ title: 'Kept', description: 'd', impact: 'i', basis: 'b' },
  }
  project.commit().concorde(['issues', 'report', '--file', '-'], { input: JSON.stringify(report) })
  const own = {
    '.concorde/workers.json': '{ "schema_version": 2, "enabled_models": {} }',
    '.concorde/checks/module.project.json': '{ "checks": [] }',
  }
  const parts = { distribution: '8.1', spec: '8.1', 'worker harness': '8.1', issues: '8.1' }
  project
    .write({ '.concorde/framework': null, '.concorde/protocol': null, [SKILL]: 'Old', ...own })
    .write({
      [RECEIPT]: {
        version: '8.1',
        parts,
        source: '/gone',
        python: {},
        files: [workflow],
        tools: {},
      },
      '.concorde/bin/concorde': '#!/bin/sh\nexit 9\n',
      '.concorde/framework/src/concorde/cli.py': '',
      '.concorde/protocol/principles.md': 'Old',
      '.concorde/tools/d2': '',
      [workflow]: '',
    })
    .link('.concorde/framework/python/bin/python', '/usr/bin/python3')
    .editJson('.concorde/config.json', ({ protocol }) => {
      protocol.digest = `sha256:${'0'.repeat(64)}`
    })
    .editJson('specs/project/module.md.json', ({ defines }) => defines[1].entries.push(workflow))
    .commit()

  const ours = { program: DISPATCHER }
  t.match(project.concorde(['install'], ours).json.error, { code: 'update_required' })
  const updated = project.concorde(['update'], ours)
  t.match(updated.json, { update: { from: '8.1' }, receipt: { parts: { harness: VERSION } } })
  t.strictSame([commitAsTold(project, updated).status, project.status()], [0, ''])
  const left = Object.keys(contentsOf(project)).filter((path) =>
    /(?<!from-)python|(?<!sitecustomize)\.py$|d2$|principles|brownfield\.js/.test(path),
  )
  t.strictSame(left, [])
  t.strictSame(rulesOf(project.concorde(['spec-validation'])), ['CONCORDE-UPDATE-002'])
  t.match(project.concorde(['issues', 'list']).stdout, 'Kept')
  for (const [path, text] of Object.entries(own)) t.equal(project.read(path), text)
})
