import { lstatSync, readdirSync, readFileSync } from 'node:fs'
import { assertShape } from '../../support/concorde.js'
import t from '../../support/tap.js'
import { USERS } from '../../support/users.js'
import { held, inside, linesOf, reported, restore, twoModules } from '../view/fixture.js'

const ODD_NAMES = ['[id]/(auth)/$x.tsx', 'café.ts', 'a b.js', '-rf', ':top', '*', 'q"uote', '😀.js']

for (const user of USERS) {
  const shared = twoModules(t, { user, binds: ['later/deep/', 'docs/new.md', 'src/a/kept.log'] })
  shared.write({ '../outside/sub/keep': 'keep\n' })
  shared.link('src/a/out', shared.path('../outside')).commit()
  const fresh = () => restore(shared)

  t.test(`${user.name}: additions, edits, deletions, moves and modes are applied`, async (t) => {
    const project = fresh()
    const script = `cd src/a; echo new > new.js; echo more >> one.js; chmod +x one.js
      mv two.js moved.js; rm -r sub; printf '\\0\\377\\r\\n' > data.bin`
    const { status, report } = reported(project, script)
    t.equal(status, 0)
    assertShape('view-audit', report)
    t.has(report, { verdict: 'clean', applied: true, error: null })
    t.same(report.added, ['src/a/data.bin', 'src/a/moved.js', 'src/a/new.js'])
    t.same(report.deleted, ['src/a/sub/three.js', 'src/a/two.js'])
    t.same(readdirSync(project.path('src/a')), ['data.bin', 'moved.js', 'new.js', 'one.js', 'out'])
    t.equal(project.read('src/a/one.js'), 'one\nmore\n')
    t.equal(lstatSync(project.path('src/a/one.js')).mode & 0o100, 0o100)
    t.same([...readFileSync(project.path('src/a/data.bin'))], [0, 255, 13, 10])
    t.same(readdirSync(project.tmp), [])
  })

  t.test(`${user.name}: a file and a folder can trade places`, async (t) => {
    const project = fresh()
    const script = `cd src/a; rm -r one.js sub; mkdir -p one.js/in; echo a > one.js/in/x; echo b > sub`
    t.equal(inside(project, script).status, 0)
    t.equal(project.read('src/a/one.js/in/x') + project.read('src/a/sub'), 'a\nb\n')
  })

  t.test(`${user.name}: odd names are taken literally`, async (t) => {
    const project = fresh()
    const writes = ODD_NAMES.map((name) => `echo x > './${name}'`)
    t.equal(inside(project, `cd src/a; mkdir -p '[id]/(auth)'; ${writes.join(';')}`).status, 0)
    for (const name of ODD_NAMES) t.equal(project.read(`src/a/${name}`), 'x\n', name)
  })

  t.test(`${user.name}: missing rw entries can be written, and not before`, async (t) => {
    const project = fresh()
    t.equal(inside(project, 'test -d later/deep').status, 0)
    t.notOk(project.has('later') || project.has('docs'))
    t.equal(inside(project, 'echo x | tee later/deep/x.js docs/new.md src/a/kept.log').status, 0)
    t.same(linesOf(project.status()), ['?? docs/new.md', '?? later/deep/x.js', '?? src/a/kept.log'])
  })

  t.test(`${user.name}: a program that fails still has its changes applied`, async (t) => {
    const project = fresh()
    t.equal(inside(project, 'echo half > src/a/one.js; exit 3').status, 3)
    t.equal(project.read('src/a/one.js'), 'half\n')
  })

  t.test(`${user.name}: leavings, ignored files and placeholders are dropped`, async (t) => {
    const project = fresh()
    const script = `mkdir -p .claude/agents src/a/__pycache__ .venv cache
      touch .bashrc .gitconfig .claude/settings.local.json src/a/.mcp.json
      echo x | tee src/a/__pycache__/m .venv/x run.log src/a/m.pyc src/b/x.tmp cache/x src/a/one.js`
    const { status, report } = reported(project, script)
    t.equal(status, 0)
    t.same(report.changed, ['src/a/one.js'])
    t.equal(report.dropped.length, 10)
    t.same(
      report.dropped.filter((path) => project.has(path)),
      [],
    )
  })

  t.test(`${user.name}: what the program locks is still audited and removed`, async (t) => {
    const project = fresh()
    const script = `mkdir -p src/a/new node_modules/x; echo x | tee src/a/new/x.js node_modules/x/y
      chmod 0 src/a/new node_modules/x node_modules src .`
    t.equal(inside(project, script).status, 0)
    t.equal(project.status(), '?? src/a/new/x.js')
    t.same(readdirSync(project.tmp), [])
  })

  t.test(`${user.name}: a link gives way to a folder, and its target is untouched`, async (t) => {
    const project = fresh()
    const script = 'rm src/a/out; mkdir -p src/a/out/sub; echo mine > src/a/out/sub/keep'
    t.has(inside(project, script), { status: 0, stderr: '' })
    t.equal(project.read('src/a/out/sub/keep'), 'mine\n')
    t.same(readdirSync(project.path('../outside/sub')), ['keep'])
    t.equal(project.read('../outside/sub/keep'), 'keep\n')
  })

  // verifies: scenario.harness.applied
  t.test(`${user.name}: the worktree changes only at the end, beside other edits`, async (t) => {
    const project = fresh()
    const sandbox = await held(project, 'echo theirs > src/a/one.js')
    t.equal(project.status(), '')
    project.write({ 'src/a/two.js': 'mine\n' })
    t.equal((await sandbox.finish()).status, 0)
    t.equal(project.read('src/a/one.js') + project.read('src/a/two.js'), 'theirs\nmine\n')
  })

  t.test(`${user.name}: background children end with the program`, async (t) => {
    const project = fresh()
    // The child holds our pipe, so the run could not return while it lived.
    const script = `mkfifo /tmp/up; setsid sh -c 'echo > /tmp/up; sleep 900' & cat /tmp/up`
    t.has(inside(project, script), { status: 0, stdout: '\n' })
  })
}
