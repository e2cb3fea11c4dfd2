import { chmodSync, existsSync, readdirSync } from 'node:fs'
import { dirname } from 'node:path'
import { assertShape, codesOf } from '../../support/concorde.js'
import { recover } from '../../support/recover.js'
import t from '../../support/tap.js'
import { USERS } from '../../support/users.js'
import { held, inside, reported, restore, summaryOf, twoModules } from '../view/fixture.js'

const EDIT = 'echo edited > src/a/one.js'

const EVERY_KIND_OF_CHANGE = `(cd src/a; printf 'no end \\r\\nof line' > one.js; chmod +x crlf.txt
  rm -r two.js sub; mkdir two.js; echo in > two.js/in; echo file > sub; touch empty 'empty too'
  printf '\\0\\377' > data.bin; printf 'b\\r\\n' >> crlf.txt; echo x > 'é "q".js')`

/** Each script follows a granted edit, and must cost it. */
const VIOLATIONS = {
  'an edit to an ro file': ['echo x > src/b/lib.js', 'modified src/b/lib.js ro module.b'],
  'a mode of an ro file': ['chmod +x src/b/lib.js', 'modified src/b/lib.js ro module.b'],
  'a move out of another Module': ['mv src/b/lib.js src/a', 'deleted src/b/lib.js ro module.b'],
  'a move into another Module': ['mv src/a/two.js src/b', 'added src/b/two.js none module.b'],
  'a write over a hidden file': [
    'mkdir notes; echo x > notes/plan.txt',
    'added notes/plan.txt none null',
  ],
  'a placeholder with content': ['echo x > .bashrc', 'added .bashrc none null'],
  'a dot file in an rw folder': ['echo x > src/a/.env', 'added src/a/.env none null'],
  'a write through a link to ro': ['echo x > src/a/to-ro', 'modified src/b/lib.js ro module.b'],
  'a write through a link to a hidden file': [
    'mkdir notes; echo x > src/a/to-hidden',
    'added notes/plan.txt none null',
  ],
  'a new link': ['ln -s ../../notes src/a/link', 'added src/a/link rw module.a'],
  'a FIFO': ['mkfifo src/a/pipe', 'added src/a/pipe rw module.a'],
  'a file in a locked folder': ['mkdir d; touch d/x; chmod 0 d', 'added d/x none null'],
  'a name that is not UTF-8': [
    `echo x > src/a/$(printf 'caf\\351')`,
    'added src/a/caf\ufffd rw module.a',
  ],
}

for (const user of USERS) {
  const shared = twoModules(t, { user, files: { 'src/a/crlf.txt': 'a\r\n' } })
  shared.link('src/a/to-ro', '../b/lib.js').link('src/a/to-hidden', '../../notes/plan.txt').commit()
  const fresh = () => restore(shared)

  for (const [title, [script, violation]] of Object.entries(VIOLATIONS)) {
    // verifies: scenario.harness.violation
    t.test(`${user.name}: ${title} is a violation, and nothing is applied`, async (t) => {
      const { status, stderr, report } = reported(shared, `${EDIT}; ${script}`)
      t.equal(status, 125)
      t.match(stderr, 'audit_violation')
      assertShape('view-audit', report)
      t.same(summaryOf(report.violations), [violation])
      t.match(shared.read(report.patches.granted), '+edited')
      t.equal(shared.status(), '')
      t.same(readdirSync(shared.tmp), [])
    })
  }

  // verifies: scenario.harness.recovered
  t.test(`${user.name}: the printed command recovers exactly the granted part`, async (t) => {
    const project = fresh()
    const tree = () => {
      project.git('add', '--all')
      return project.git('write-tree')
    }
    t.equal(inside(project, EVERY_KIND_OF_CHANGE).status, 0)
    const applied = tree()

    const script = `${EVERY_KIND_OF_CHANGE}; echo stray > src/b/lib.js`
    const { stderr, report } = reported(fresh(), script)
    t.has(recover(project, stderr), { status: 0, stderr: '' })
    t.equal(tree(), applied)
    t.match(project.read(report.patches.outside), '+stray')
    t.ok(existsSync(`${dirname(report.patches.outside)}/trace.json`))
  })

  // verifies: scenario.harness.conflict
  t.test(`${user.name}: an edit made meanwhile is not overwritten`, async (t) => {
    const project = fresh()
    const sandbox = await held(project, `${EDIT}; echo x > src/a/new.js; rm src/a/two.js`)
    project.write({ 'src/a/one.js': 'mine\n', 'src/a/two.js': 'mine\n' })
    const { status, stderr, report } = await sandbox.finish()
    t.equal(status, 125)
    t.has(report, { applied: false, error: { code: 'worktree_changed' } })
    t.same(report.conflicts, ['src/a/one.js', 'src/a/two.js'])
    t.notOk(project.has('src/a/new.js'))
    recover(project, stderr)
    t.equal(project.read('src/a/new.js'), 'x\n')
    t.equal(project.read('src/a/one.js') + project.read('src/a/two.js'), 'mine\nmine\n')
  })

  t.test(`${user.name}: the host writes through no link of the worktree`, async (t) => {
    const project = fresh().link('src/a/away', shared.home).link('src/a/own', '../b/lib.js')
    const { status, report } = reported(project, 'cd src/a; mkdir away; echo x | tee away/x own')
    t.equal(status, 125)
    t.same(report.conflicts, ['src/a/away/x', 'src/a/own'])
    t.notOk(project.has('../home/x'))
    t.equal(project.read('src/b/lib.js'), 'lib\n')
  })

  t.test(`${user.name}: Ctrl-C applies nothing and keeps the work`, async (t) => {
    const project = fresh()
    const sandbox = await held(project, `trap 'exit 0' INT; ${EDIT}`)
    const { status, stderr, report } = await sandbox.interrupt('SIGINT')
    t.equal(status, 130)
    t.has(report, { applied: false, error: { code: 'cancelled' } })
    t.equal(project.status(), '')
    t.same(readdirSync(project.tmp), [])
    recover(project, stderr)
    t.equal(project.read('src/a/one.js'), 'edited\n')
  })
}

t.test('a deletion that the worktree refuses leaves all of it as it was', async (t) => {
  const project = twoModules(t, { user: USERS.at(-1) })
  chmodSync(project.path('src/a/sub'), 0o555)
  const script = 'cd src/a; echo x > two.js; rm one.js sub/three.js'
  const { status, report } = reported(project, script)
  chmodSync(project.path('src/a/sub'), 0o755)
  t.equal(status, 125)
  t.same(codesOf(report.error), ['apply_failed', 'system_error'])
  t.equal(project.status(), '')
})

t.test('a write to a names file is a violation', async (t) => {
  const grant = ['--modules', 'module.a', '--type', 'understand']
  const { report } = reported(twoModules(t), EDIT, { grant })
  t.same(summaryOf(report.violations), ['modified src/a/one.js names module.a'])
  t.equal(report.patches.granted, null)
})

t.test('one path that no Spec could name does not cost the others their owners', async (t) => {
  const script = `cd ../b; echo x | tee lib.js 'back\\slash' '../../ '`
  const { report } = reported(twoModules(t), script, { cwd: 'src/a' })
  t.same(summaryOf(report.violations), [
    'added   none null',
    'added src/b/back\\slash none null',
    'modified src/b/lib.js ro module.b',
  ])
})

t.test('no patch is offered for changes that a patch cannot hold', async (t) => {
  const { stderr, report } = reported(twoModules(t), 'chmod 600 src/a/one.js; mkfifo pipe')
  t.same(report.patches, { granted: null, outside: null })
  t.notMatch(stderr, /\bgit .*apply/)
})

t.test("the user's Git settings do not shape the patch", async (t) => {
  const project = twoModules(t, { files: { 'src/a/one.js': 'a\nb\nc\n' } })
  project.write({ '../home/.config/git/attributes': '*.txt text\n' })
  const env = { GIT_DIFF_OPTS: '-u0', GIT_CONFIG_PARAMETERS: "'color.ui=always'" }
  const script = `sed -i s/b/x/ src/a/one.js; printf 'a\\r\\n' > src/a/new.txt; touch stray`
  const { stderr } = inside(project, script, { env })
  project.write({ '../home/.config': null })
  t.equal(recover(project, stderr).status, 0)
  t.equal(project.read('src/a/one.js') + project.read('src/a/new.txt'), 'a\nx\nc\na\r\n')
})
