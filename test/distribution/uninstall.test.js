import { existsSync } from 'node:fs'
import { DISPATCHER } from '../support/concorde.js'
import { Project, projectWith } from '../support/project.js'
import { commitAsTold, contentsOf } from '../support/releases.js'
import t from '../support/tap.js'
import { completing, opening } from '../support/tasks.js'

const SERVERS = { mcpServers: { other: { command: 'x', args: ['a'] } } }
const STARTUP = { matcher: 'startup', hooks: [{ type: 'command', command: 'true' }] }
const saved = (write) => ({
  '.gitignore': write('*.log\nbin/\n.concorde/locks/\n'),
  'CLAUDE.md': write('# Ours\n\nBe brief.\n'),
  '.mcp.json': write(`${JSON.stringify(SERVERS, null, 2)}\n`),
  '.claude/settings.json': write(
    `${JSON.stringify({ hooks: { SessionStart: [STARTUP] } }, null, 2)}\n`,
  ),
})

const PROJECTS = {
  'with none of the files': {},
  'with empty ones': { ...saved(() => ''), '.claude/settings.json': '{\n}\n' },
  'with empty tables': {
    '.mcp.json': '{\n  "mcpServers": {}\n}\n',
    '.claude/settings.json': '{\n  "hooks": {\n    "SessionStart": []\n  },\n  "a": 1\n}\n',
  },
  'as usually saved': saved((text) => text),
  'with no last line end': saved((text) => text.trimEnd()),
  'with blank last lines': saved((text) => `${text}\n\n`),
  'saved on Windows': saved((text) => `\ufeff${text.replaceAll('\n', '\r\n')}`),
  'with JSON on one line, and text that ends in CR': {
    '.gitignore': '*.log\r',
    'CLAUDE.md': '# Ours\r',
    '.mcp.json': JSON.stringify(SERVERS),
    '.claude/settings.json': '{"a":1}',
  },
  'with a Spec server of its own': {
    '.mcp.json': { mcpServers: { 'concorde-spec': { command: 'npx', args: ['concorde'] } } },
  },
  'with short arrays on one line': {
    '.mcp.json': '{\n  "mcpServers": {\n    "other": { "command": "x", "args": ["a"] }\n  }\n}\n',
    '.claude/settings.json': '{\n\t"permissions": { "allow": ["Read"] }\n}',
  },
}

for (const [kind, files] of Object.entries(PROJECTS)) {
  // verifies: scenario.distribution.uninstalled
  t.test(`uninstall restores every byte of a project ${kind}`, async (t) => {
    const project = new Project(t).write(files)
    const before = contentsOf(project)
    project.install('--parts', 'coordination').install('--parts', 'spec')
    t.equal(project.concorde(['uninstall']).status, 0)
    t.strictSame(contentsOf(project), before)
  })
}

t.test("the focus and the guard's copies of uncommitted files go too", async (t) => {
  const project = new Project(t).install('--parts', 'spec')
  const paths = ['focus.json', 'sessions/one/seen/copy'].map((name) => `.git/concorde/${name}`)
  project.write(Object.fromEntries(paths.map((path) => [path, '{}'])))
  project.concorde(['uninstall'])
  t.strictSame(
    paths.filter((path) => existsSync(project.path(path))),
    [],
  )
})

t.test('what the user added to our files stays', async (t) => {
  const project = new Project(t).install('--parts', 'coordination')
  project
    .write({
      '.gitignore': `${project.read('.gitignore')}mine/\n`,
      'CLAUDE.md': `Before\n${project.read('CLAUDE.md')}After\n`,
      '.concorde/bin/concorde-mine': '',
    })
    .editJson('.mcp.json', ({ mcpServers }) => Object.assign(mcpServers, SERVERS.mcpServers))
    .editJson('.claude/settings.json', ({ hooks }) =>
      hooks.SessionStart[0].hooks.push(...STARTUP.hooks),
    )
    .install('--parts', 'spec')
    .concorde(['uninstall'])
  t.strictSame(
    [project.read('.gitignore'), project.read('CLAUDE.md')],
    ['mine/\n', 'Before\nAfter\n'],
  )
  t.strictSame(project.readJson('.mcp.json'), SERVERS)
  t.strictSame(project.readJson('.claude/settings.json').hooks.SessionStart[0].hooks, STARTUP.hooks)
  t.ok(project.has('.concorde/bin/concorde-mine'))
})

t.test('Specs, decisions and records stay, for the next installation', async (t) => {
  const project = projectWith(t, { modules: { a: {} } })
  project.concorde(opening('work'))
  t.match(project.concorde(['uninstall']).json.error, { code: 'tasks_open', detail: /work/ })
  project.concorde(completing('work'))

  const before = contentsOf(project)
  const rehearsed = project.concorde(['uninstall', '--dry-run'])
  t.strictSame(contentsOf(project), before)
  const done = project.concorde(['uninstall'])
  t.strictSame(done.json, rehearsed.json)
  t.strictSame([commitAsTold(project, done).status, project.status()], [0, ''])
  t.same(project.git('ls-files').split('\n'), [
    '.concorde/config.json',
    '.concorde/decisions/work.md',
    '.concorde/specs.json',
    'specs/a/module.md',
    'specs/a/module.md.json',
  ])
  t.match(project.concorde(['uninstall'], { program: DISPATCHER }).json.error, {
    code: 'not_installed',
  })

  project.install()
  t.equal(project.concorde(['spec-validation']).status, 0)
  t.equal(project.concorde(['task', 'show', 'work']).json.record.state, 'closed')
})
