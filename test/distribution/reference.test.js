import { chmodSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Ajv } from 'ajv'
import { CHECKOUT, COMMANDS, declarationOf, SYSTEM_PATH } from '../support/concorde.js'
import { Project, projectWith } from '../support/project.js'
import t from '../support/tap.js'
import { onTerminal } from '../support/terminal.js'

const project = projectWith(t, {
  modules: { billing: { binds: ['src/'] } },
  files: { 'src/a': '' },
})
const page = (name) => readFileSync(join(CHECKOUT, `man/${name}.md`), 'utf8')
const compile = (schema) => new Ajv({ allowUnionTypes: true }).compile(schema)
const validatorOf = (...args) => compile(project.concorde(['schema', ...args]).json)

// verifies: scenario.distribution.schemas
t.test('schema lists every schema, and each compiles with no other at hand', async (t) => {
  const { schemas } = project.concorde(['schema']).json
  const files = readdirSync(join(CHECKOUT, 'schemas'))
  t.strictSame(schemas.map(({ name }) => `${name}.json`).sort(), files.sort())
  t.match(project.concorde(['schema', '--format', 'text']).stdout, /^ {2}workers +\S/m)
  // In this process, since a start for each would take a quarter of a minute.
  for (const { name } of schemas) {
    const input = { name: [name] }
    const { output } = await declarationOf('schema').run(input, { folder: project.root })
    t.doesNotThrow(() => compile(output), name)
  }
})

t.test('a printed schema holds a value to the schemas that it took in', async (t) => {
  const fits = validatorOf('refusal.json')
  const refusal = project.concorde(['task', 'show', 'nope']).json
  t.ok(fits(refusal))
  t.notOk(fits({ error: { ...refusal.error, causes: [{ code: 1 }] } }))
})

t.test("a command's name gives its result's schema, and a schema's name wins", async (t) => {
  t.equal(project.concorde(['schema', 'task', 'list']).json.title, 'TaskList')
  for (const [file, description] of [
    ['.concorde/specs.json', /which Modules exist/],
    ['.concorde/checks/module.a.json', /check one Module/],
  ]) {
    t.match(project.concorde(['schema', file]).json, { description }, file)
  }
  t.ok(
    validatorOf(
      'module',
      'show',
    )(project.concorde(['module', 'show', 'module.billing']).json.result),
  )
  t.ok(validatorOf('registry')(project.readJson('.concorde/specs.json')))
})

t.test('schema --output describes the envelope and the refusal too', async (t) => {
  const [ofModules, ofTasks] = [
    validatorOf('--output', 'modules'),
    validatorOf('--output', 'task', 'list'),
  ]
  const envelope = project.concorde(['modules']).json
  t.ok(ofModules(envelope))
  t.ok(ofModules(project.concorde(['modules', '--nope']).json))
  t.notOk(ofModules({ ...envelope, result: { modules: [1] } }))
  t.ok(ofTasks([]) && ofTasks(project.concorde(['task', 'list', '--nope']).json))
  t.notOk(ofTasks([{}]))
})

t.test('an unknown schema or page says what was meant', async (t) => {
  for (const [args, status, stderr] of [
    [['schema', 'wrokers'], 1, /unknown_schema.*Did you mean workers\?/s],
    [['schema', 'task', 'lsit'], 1, /Did you mean task list\?/],
    [['schema', '../package'], 1, /unknown_schema/],
    [['schema', '--output'], 2, /needs a command/],
    [['help', 'task', 'mrege'], 1, /unknown_page.*Did you mean task merge\?/s],
    [['help', '../README'], 1, /unknown_page/],
    [['help', '--list', 'grant'], 2, /takes no topic/],
  ]) {
    t.match(project.concorde(args), { status, stderr }, args.join(' '))
  }
})

t.test('help prints the Markdown of a command, a family or a guide into a pipe', async (t) => {
  for (const [words, name] of [
    [[], 'concorde'],
    [['task', 'merge'], 'concorde-task-merge'],
    [['task-merge'], 'concorde-task-merge'],
    [['run', 'plan_review'], 'concorde-run-plan_review'],
    [['models'], 'concorde-models'],
    [['task'], 'concorde-tasks'],
    [['boundary'], 'concorde-boundary'],
    [['concorde-workers.md'], 'concorde-workers'],
    [['concorde.md'], 'concorde'],
  ]) {
    t.strictSame(project.concorde(['help', ...words]).stdout, page(name), `help ${words.join(' ')}`)
  }
  t.match(project.concorde(['help', 'module']).stdout, /^ {2}module add +Add a Module/m)
})

t.test('help --list has every page with its summary, but no absent command', async (t) => {
  const list = (at) => at.concorde(['help', '--list', '--jq', '.pages']).json
  const pages = list(project)
  t.equal(pages.length, readdirSync(join(CHECKOUT, 'man')).length)
  t.strictSame(
    pages.filter(({ summary }) => !summary),
    [],
  )
  const topics = pages.map(({ topic }) => topic)
  t.strictSame(
    COMMANDS.filter(({ name }) => !topics.includes(name)),
    [],
  )

  const small = new Project(t).install('--parts', 'spec')
  t.strictSame(list(small).filter(({ topic }) => /^(grant|task open)$/.test(topic)).length, 1)
  t.match(small.concorde(['schema', 'task', 'open']), { status: 1, stderr: /part_missing/ })
})

t.test('on a terminal help goes through man, where there is one that works', async (t) => {
  const show = (args, PATH = SYSTEM_PATH) =>
    project.run(onTerminal([project.launcher, 'help', 'grant', ...args]), {
      env: { PATH, MANPAGER: 'cat', TERM: 'dumb' },
    })
  t.match(show([]), { status: 0, stdout: /^CONCORDE-GRANT\(1\) /i })
  t.match(show(['--markdown']).stdout, /^# concorde-grant\(1\)/)
  t.equal(show(['--jq', '.section']).stdout.trim(), '1')

  project.write({ '../stub/man': '#!/bin/sh\necho This system has been minimized.\n' })
  chmodSync(project.path('../stub/man'), 0o755)
  t.match(show([], `${project.path('../stub')}:${SYSTEM_PATH}`).stdout, /^# concorde-grant\(1\)/)
})
