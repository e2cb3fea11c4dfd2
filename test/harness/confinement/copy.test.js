/** `sandbox` and `check` under the confinement `copy`. */
import { chmodSync, readdirSync } from 'node:fs'
import { COPY, onBareMachine } from '../../support/bare-machine.js'
import { check, checksFile } from '../../support/checks.js'
import { hasEnded } from '../../support/processes.js'
import { projectWith } from '../../support/project.js'
import t from '../../support/tap.js'
import { FEWER_USERS } from '../../support/users.js'

const FILES = {
  '.gitignore': 'node_modules/\n.env',
  '.env': 'UNSEEN\n',
  'secret.txt': 'UNSEEN\n',
  'src/a/a.txt': 'a\n',
  'src/a/index.js': 'module.exports = "real"\n',
  'src/b/b.txt': 'b\n',
  'node_modules/library/index.js': 'module.exports = require("workspace")\n',
  '../grant.json': {
    task_type: 'implement',
    entries: [
      { path: 'src/a/', level: 'rw' },
      { path: 'src/b/', level: 'ro' },
    ],
    ...{ modules: ['module.a'], context_identity: 'none', terms: [], glossary: null },
  },
}

function makeProject(user) {
  const project = projectWith(t, { user, modules: { a: { binds: ['src/'] } }, files: FILES })
  return project.link('node_modules/workspace', project.path('src/a'))
}

function inside(project, script, options = { env: COPY }) {
  const flags = ['--grant', '../grant.json', '--report', '../report.json']
  const result = project.concorde(['sandbox', ...flags, '--', 'sh', '-c', script], options)
  return { ...result, report: project.has('../report.json') && project.readJson('../report.json') }
}

for (const user of FEWER_USERS) {
  const project = makeProject(user)
  const undo = () => project.git('checkout', '--quiet', '--', '.')

  // verifies: scenario.harness.copy
  t.test(`${user.name} works on a copy of the grant, and of the packages`, async (t) => {
    t.teardown(undo)
    const script = `ls -A . ~ | grep -v : | xargs; echo "[$TOKEN]"; touch ~/note $TMPDIR/note
      echo 'module.exports = "copy"' > src/a/index.js; node -p 'require("library")'
      echo broken > node_modules/library/index.js; rm -rf node_modules/library/ node_modules/.concorde/*/*; chmod 0 src`
    const { stdout, report } = inside(project, script, { env: { ...COPY, TOKEN: 'mine' } })
    t.equal(stdout, 'node_modules src\n[]\ncopy\n')
    t.has(report, { confinement: 'copy', applied: true, changed: ['src/a/index.js'] })
    t.equal(project.read('node_modules/library/index.js'), FILES['node_modules/library/index.js'])
    t.strictSame([readdirSync(project.tmp), project.has('../home/note')], [[], false])
  })

  t.test(`${user.name} gets nothing applied after a write outside the grant`, async (t) => {
    const { report } = inside(project, 'echo x | tee src/a/a.txt src/b/b.txt')
    t.has(report, { applied: false, violations: [{ path: 'src/b/b.txt' }] })
    t.equal(project.status(), '')
  })
}

const project = makeProject()

// verifies: scenario.harness.copy-real-change
t.test('a change to the real files is noticed, however it was made', async (t) => {
  project.write({ '../root': project.root }).link('src/a/out', project.path('src/b')).commit()
  const ignored = project.read('.gitignore')
  t.teardown(() => project.write({ ...FILES, '.gitignore': ignored, 'src/a/out': null }).commit())
  const script = `echo x > src/a/a.txt; echo x > src/a/out/b.txt; cd "$(cat ${project.path('../root')})"
    cp -p .env ~/old; echo unseen > .env; touch -r ~/old .env; rm node_modules/library/index.js`
  const { status, report } = inside(project, script)
  t.equal(status, 125)
  t.has(report, {
    applied: false,
    changed_in_worktree: ['.env', 'node_modules/library/index.js', 'src/b/b.txt'],
    error: { code: 'worktree_changed' },
  })
  t.equal(project.read('src/a/a.txt'), 'a\n')
  t.match(project.read(report.patches.granted), '+x')
})

t.test('a shared package that another project links meanwhile has not changed', async (t) => {
  project.run(['ln', 'node_modules/library/index.js', '../stored.js'])
  const link = `cd "$(cat ${project.path('../root')})/.."; ln stored.js other.js`
  t.has(inside(project, link), { status: 0 })
  const edit = `cd "$(cat ${project.path('../root')})/.."; echo '' >> stored.js`
  t.has(inside(project, edit).report, { changed_in_worktree: ['node_modules/library/index.js'] })
})

t.test("a link in place of the copy's folders is never followed", async (t) => {
  const script = `real=$(cat ${project.path('../root')}); top=$PWD; cd /; rm -rf "$top"; ln -s "$real" "$top"`
  t.has(inside(project, script).report, { applied: false, verdict: 'violation' })
  t.strictSame([project.status(), project.has('node_modules/library/index.js')], ['', true])
})

// verifies: scenario.kernel.leftovers
t.test('a daemon is ended before the audit, also without /proc', async (t) => {
  const daemon = `setsid sh -c 'sleep 600 & echo $! > ~/pid; wait' >/dev/null 2>&1 &`
  const script = `(${daemon}); until [ -s ~/pid ]; do sleep 0.01; done; cat ~/pid`
  const { stdout, stderr, status } = inside(project, script, onBareMachine())
  t.equal(status, 0, stderr)
  t.match(stdout, /^\d+\n$/)
  t.ok(hasEnded(project, stdout.trim()))
})

// verifies: scenario.execution.copy
t.test("a check cannot change the real Git folder or the next check's packages", async (t) => {
  project.git('worktree', 'add', '--quiet', '../linked')
  const linked = project.at(project.path('../linked'))
  linked.write({ 'src/a/index.js': 'module.exports = "linked"\n' })
  project.write({ 'node_modules/.bin/where': `#!/bin/sh\ncat ${project.path('src/a/index.js')}\n` })
  chmodSync(project.path('node_modules/.bin/where'), 0o755)
  const { json, logs } = check(
    linked,
    {
      first:
        'pwd; git status --short src; git stash -q; git branch made; : > node_modules/library/index.js',
      second: `node -p 'require("library")'; node_modules/.bin/where; git log -1 --format=%s`,
    },
    { env: COPY },
  )
  t.strictSame(logs, {
    first: `${linked.root}\n M src/a/index.js\n`,
    second: 'linked\nmodule.exports = "linked"\nWork\n',
  })
  t.has(json.checks, [{ confinement: 'copy' }, { confinement: 'copy' }])
  t.strictSame([project.git('stash', 'list'), project.git('branch', '--list', 'made')], ['', ''])
})

// verifies: scenario.execution.copy-kept
t.test('a result is used again only under the confinement that gave it', async (t) => {
  project
    .write(checksFile({ one: 'true' }))
    .commit()
    .write({ 'src/a/a.txt': 'changed\n' })
  const prove = (env) => {
    const [{ confinement, reused }] = project.concorde(['prove', '--base', 'HEAD'], { env }).json
      .checks.checks
    return `${confinement} ${reused ? 'reused' : 'ran'}`
  }
  t.strictSame([COPY, COPY, {}].map(prove), ['copy ran', 'copy reused', 'bubblewrap ran'])
})

// verifies: scenario.kernel.copy-asked-for
t.test('only the user can choose it', async (t) => {
  const refusalOf = (options) => {
    const { status, stdout, stderr } = inside(project, 'echo ran', options)
    t.strictSame([status, stdout.includes('ran\n')], [125, false])
    return stderr
  }
  const unasked = onBareMachine({ env: { CONCORDE_CONFINEMENT: undefined } })
  t.match(refusalOf(unasked), /not on PATH.*CONCORDE_CONFINEMENT=copy.*does not stop/s)
  t.match(refusalOf({ env: { CONCORDE_CONFINEMENT: 'Copy' } }), /not a confinement.*mean copy/s)
  const mistyped = project.concorde(['setup'], { env: { CONCORDE_CONFINEMENT: 'none' } })
  t.equal(mistyped.json.error.code, 'confinement_invalid')
  const settings = {
    '.claude/settings.json': { env: COPY },
    '.mcp.json': '{"mcpServers": {"a": {"env": {"\\u0043ONCORDE_CONFINEMENT": "copy"}}}}',
  }
  for (const [path, content] of Object.entries(settings)) {
    project.write({ [path]: content })
    t.match(refusalOf(), `${path} names CONCORDE_CONFINEMENT`)
    project.write({ [path]: null })
  }
  const { json } = check(project, { own: { sh: 'true', env: COPY } })
  t.equal(json.checks[0].confinement, 'bubblewrap')
})
