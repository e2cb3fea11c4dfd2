import { once } from 'node:events'
import { createServer } from 'node:net'
import t from '../../support/tap.js'
import { USERS } from '../../support/users.js'
import { IMPLEMENT_A, inside, linesOf, twoModules } from './fixture.js'

const SPECS_OF_A = ['specs/a/module.md', 'specs/a/module.md.json']
const CODE_OF_A = ['src/a/one.js', 'src/a/sub/three.js', 'src/a/two.js']
const LIST_FILES = 'find . -type f -printf "%P\\n"'
const existing = (paths) => `for p in ${paths.join(' ')}; do ! test -e $p || echo $p; done`

const CONNECT = `require('net').connect(JSON.parse(process.argv[1]))
  .on('connect', () => { console.log('connected'); process.exit() })
  .on('error', (error) => console.log(error.code))`

async function listening(t, address) {
  const server = createServer((socket) => socket.on('error', () => {})).listen(address)
  t.teardown(() => server.close())
  await once(server, 'listening')
  return server
}

for (const user of USERS) {
  const project = twoModules(t, { user, files: { 'src/a/.env': 'KEY=1\n', 'src/a/dist/o.js': '' } })
  project.write({ 'src/a/draft.tmp': 'ignored\n', '../home/.ssh/id': 'dummy\n' })
  const connect = (address, flags = []) => {
    const command = [process.execPath, '-e', CONNECT, JSON.stringify(address)]
    return project.concorde(['sandbox', ...IMPLEMENT_A, ...flags, ...command]).stdout
  }

  // verifies: scenario.harness.hidden
  t.test(`${user.name} sees rw and ro files with their content, and no others`, async (t) => {
    t.same(linesOf(inside(project, LIST_FILES).stdout), [
      ...SPECS_OF_A,
      ...CODE_OF_A,
      'src/b/lib.js',
    ])
    const { stdout } = inside(project, 'pwd; ls -A; cat src/a/one.js src/b/lib.js')
    t.equal(stdout, `${project.root}\nspecs\nsrc\none\nlib\n`)
  })

  t.test(`${user.name} sees a names file empty`, async (t) => {
    const grant = ['--modules', 'module.a', '--type', 'understand']
    const script = 'find src -type f -printf "%p %s\\n"'
    t.same(
      linesOf(inside(project, script, { grant }).stdout),
      CODE_OF_A.map((path) => `${path} 0`),
    )
  })

  t.test(`${user.name} gets an empty home and /tmp, and nothing else to write`, async (t) => {
    const script = `ls -A ~; touch ~/x /tmp/x; ${existing([project.home, '/etc/shadow', '/var'])}
      for p in /x /usr/x /etc/x; do ! touch $p 2>/dev/null || echo $p; done`
    t.has(inside(project, script), { status: 0, stdout: '', stderr: '' })
    t.equal(project.status(), '')
  })

  t.test(`${user.name} sees no Git metadata, primary checkout or other worktree`, async (t) => {
    const [task, beside] = [project.path('.claude/worktrees/task'), project.path('../beside')]
    for (const path of [task, beside, 'src/a/nested']) project.git('worktree', 'add', '-q', path)
    t.teardown(() => project.git('worktree', 'remove', 'src/a/nested'))
    const hidden = ['.git', beside, project.path('.git'), project.path('src')]
    const program = project.launcher
    const fromTask = inside(project.at(task), `cat src/a/one.js; ${existing(hidden)}`, { program })
    t.equal(fromTask.stdout, 'one\n')
    t.has(inside(project, existing(['.git', task, beside, 'src/a/nested/src'])), {
      status: 0,
      stdout: '',
    })
  })

  t.test(`${user.name} has a cleared environment, and what --env names`, async (t) => {
    const env = { SECRET: 'dummy', WANTED: 'yes', HTTPS_PROXY: 'dummy' }
    const script = 'env; tr "\\0" "\\n" < /proc/1/environ'
    const { stdout } = inside(project, script, { env, flags: ['--env', 'WANTED'] })
    t.notMatch(stdout, 'dummy')
    t.match(stdout, /^WANTED=yes$/m)
    t.match(stdout, /^HOME=\/home\/concorde$/m)
  })

  t.test(`${user.name} reaches a server on loopback only with --network`, async (t) => {
    const server = await listening(t, { host: '127.0.0.1', port: 0 })
    const address = { host: '127.0.0.1', port: server.address().port }
    t.equal(connect(address), 'ECONNREFUSED\n')
    t.equal(connect(address, ['--network']), 'connected\n')
  })

  t.test(`${user.name} finds no socket of the host, even in a granted folder`, async (t) => {
    for (const path of ['../tmp/s', 'src/a/s', 'src/b/s'].map((each) => project.path(each))) {
      await listening(t, path)
      t.equal(connect({ path }, ['--network']), 'ENOENT\n')
    }
  })

  t.test(`${user.name} sees what --read names, and cannot write it`, async (t) => {
    const flags = ['--read', 'notes', '--read', project.path('../home/.ssh/id')]
    const script = `cat notes/plan.txt ${project.home}/.ssh/id; echo x > notes/plan.txt`
    const { stdout, stderr } = inside(project, script, { flags })
    t.equal(stdout, 'the plan\ndummy\n')
    t.match(stderr, 'Read-only file system')
  })

  t.test(`${user.name} sees tracked links as links, and no untracked ones`, async (t) => {
    project.link('src/a/to-ro', '../b/lib.js').link('src/a/to-hidden', '../../notes/plan.txt')
    project.link('src/a/to-home', project.home).commit().link('src/a/own', 'one.js')
    const script = 'find . -type l -printf "%P %Y\\n"'
    t.same(linesOf(inside(project, script).stdout), [
      'src/a/to-hidden N',
      'src/a/to-home N',
      'src/a/to-ro f',
    ])
  })
}

t.test('a file whose name is not UTF-8 is hidden, and stops nothing', async (t) => {
  const project = twoModules(t)
  project.run(['sh', '-c', `cd src/a; n=$(printf 'caf\\351'); touch $n.js; mkdir $n; touch $n/x`])
  t.has(inside(project, 'ls src/a'), { status: 0, stdout: 'one.js\nsub\ntwo.js\n' })
})
