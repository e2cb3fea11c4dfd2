import { chmodSync, readdirSync } from 'node:fs'
import t from '../support/tap.js'
import { USERS } from '../support/users.js'
import { IMPLEMENT_A, inside, linesOf, twoModules } from './view/fixture.js'

const project = twoModules(t)
const sandbox = (args, options) => project.concorde(['sandbox', ...args], options)

for (const user of USERS) {
  const project = twoModules(t, { user })
  const statusOf = (...argv) => project.concorde(['sandbox', ...IMPLEMENT_A, ...argv]).status

  t.test(`${user.name} gets input, output and exit status passed through`, async (t) => {
    const result = inside(project, 'cat; echo err >&2; exit 7', { input: 'in' })
    t.has(result, { status: 7, stdout: 'in', stderr: 'err\n' })
  })

  t.test(`${user.name} gets 126, 127 and a signal's status as from a shell`, async (t) => {
    t.equal(statusOf('src/a/one.js'), 126)
    t.equal(statusOf('notes/plan.txt'), 126)
    t.equal(statusOf('no-such-program'), 127)
    t.equal(statusOf('sh', '-c', 'kill -TERM $$'), 143)
  })
}

t.test('the words of the command arrive as they were given', async (t) => {
  const words = ['', 'a b', '--network', '$HOME', '--', '007']
  const { stdout } = sandbox([...IMPLEMENT_A, '--', 'printf', '[%s]', ...words])
  t.equal(stdout, words.map((word) => `[${word}]`).join(''))
})

t.test('the streams block, so that a slow reader loses nothing', async (t) => {
  const O_NONBLOCK = 0o4000
  const pipeline = 'echo | "$@" 2>&1 >/dev/null | cat; echo | "$@" 2>/dev/null | cat'
  const script = 'grep -h flags /proc/$$/fdinfo/[012] > /tmp/x & wait; cat /tmp/x; cat /tmp/x >&2'
  const argv = [project.launcher, 'sandbox', ...IMPLEMENT_A, 'sh', '-c', script]
  const flags = project.run(['sh', '-c', pipeline, 'sh', ...argv]).stdout.match(/\d+/g)
  t.same(
    flags.map((octal) => Number.parseInt(octal, 8) & O_NONBLOCK),
    [0, 0, 0, 0, 0, 0],
  )
})

t.test('a descriptor that the caller left open does not reach the program', async (t) => {
  const through = ['bash', '-c', 'exec "$@" 8<notes/plan.txt 200<notes/plan.txt', 'bash']
  const { stdout } = inside(project, 'cat /dev/fd/8 /dev/fd/200 src/a/one.js', { through })
  t.equal(stdout, 'one\n')
})

t.test('the program starts in the current folder, or at the root if that is hidden', async (t) => {
  t.equal(inside(project, 'pwd', { cwd: 'src/b' }).stdout, `${project.path('src/b')}\n`)
  t.equal(inside(project, 'pwd', { cwd: 'notes' }).stdout, `${project.root}\n`)
  const elsewhere = { cwd: '..', flags: ['--root', 'project'] }
  t.equal(inside(project, 'pwd', elsewhere).stdout, `${project.root}\n`)
})

t.test('a script that is named by its path runs, though the grant hides it', async (t) => {
  for (const path of ['notes/codemod.sh', '../home/codemod.sh']) {
    project.write({ [path]: '#!/bin/sh\nls "$(dirname "$0")"\n' })
    chmodSync(project.path(path), 0o755)
    t.has(sandbox([...IMPLEMENT_A, path]), { status: 0, stdout: 'codemod.sh\n' })
  }
})

t.test('--grant takes the envelope or the bare grant, from a file or a pipe', async (t) => {
  const { stdout, json } = project.concorde(['grant', ...IMPLEMENT_A])
  const saved = `\ufeff${JSON.stringify(json.result, null, 2).replaceAll('\n', '\r\n')}`
  for (const text of [stdout, saved]) {
    project.write({ '../grant.json': text })
    t.equal(sandbox(['--grant', '../grant.json', 'cat', 'src/b/lib.js']).stdout, 'lib\n')
    t.equal(sandbox(['--grant', '-', 'cat', 'src/b/lib.js'], { input: text }).stdout, 'lib\n')
  }
})

t.test('--dry-run lists what a run sees, and runs and writes nothing', async (t) => {
  const project = twoModules(t)
  const { json } = inside(project, 'echo x > src/a/one.js', { flags: ['--dry-run'] })
  t.equal(project.status(), '')
  t.notOk(project.has('.concorde/unbound'))
  t.same(
    json.entries.map(({ path }) => path),
    linesOf(inside(project, 'find . -type f -printf "%P\\n"').stdout),
  )
  t.same(json.entries.at(-1), { path: 'src/b/lib.js', level: 'ro' })
  t.has(json, { root: project.root, network: false })
  t.same(json.environment, ['HOME', 'LANG', 'PATH', 'TMPDIR'])
  t.ok(json.host.includes('/usr'))
})

t.test('a long TMPDIR leaves room for a socket', async (t) => {
  const folder = `../${'long'.repeat(30)}`
  project.write({ [`${folder}/keep`]: '' })
  const script = `node -e 'require("net").createServer().listen(process.env.TMPDIR + "/s").close()'`
  t.has(inside(project, script, { env: { TMPDIR: project.path(folder) } }), { status: 0 })
  t.same(readdirSync(project.path(folder)), ['keep'])
})
