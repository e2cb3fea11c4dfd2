import { once } from 'node:events'
import { chmodSync } from 'node:fs'
import { SYSTEM_PATH } from '../../support/concorde.js'
import t from '../../support/tap.js'
import { USERS } from '../../support/users.js'
import { grantOf, IMPLEMENT_A, inside, linesOf, reported, twoModules } from './fixture.js'

const SEEDS = [1, 2, 3, 4, 5, 6]
const LIST_MOUNTS = 'cut -d" " -f5 /proc/self/mountinfo'

const many = (folder, amount) =>
  Object.fromEntries(Array.from({ length: amount }, (_, n) => [`${folder}/f${n}.js`, `${n}\n`]))

for (const user of USERS) {
  const project = twoModules(t, {
    user,
    files: {
      '.gitignore': '*.tmp\ncache/\n__pycache__/\n',
      ...many('src/b/big', 600),
      'src/b/big/.env': 'secret\n',
      'src/b/big/.config/key': 'secret\n',
      'src/b/huge.bin': Buffer.alloc(9 * 2 ** 20, 'x'),
    },
  })
  project.write({ 'src/b/big/__pycache__/key': 'secret\n' })

  t.test(`${user.name} reads a mounted folder, but not its ignored and dot files`, async (t) => {
    t.match(inside(project, LIST_MOUNTS).stdout, `${project.path('src/b')}\n`)
    const script = 'cat src/b/big/f7.js; wc -c < src/b/huge.bin; grep -rl secret . || echo none'
    t.equal(inside(project, script).stdout, `7\n${9 * 2 ** 20}\nnone\n`)
  })

  t.test(`${user.name} gets a sandbox although masked files vanish before it starts`, async (t) => {
    const bwrap = `#!/bin/sh
      (cd '${project.path('src/b/big')}'; rm -rf .env __pycache__)
      PATH=${SYSTEM_PATH} exec bwrap "$@"`
    project.write({ '../bin/bwrap': bwrap })
    chmodSync(project.path('../bin/bwrap'), 0o755)
    const env = { PATH: `${project.path('../bin')}:${SYSTEM_PATH}` }
    const script = 'cat src/b/big/f7.js; grep -rl secret . || echo none'
    t.has(inside(project, script, { env }), { stdout: '7\nnone\n', stderr: '' })
    t.notOk(project.has('src/b/big/.env'))
    project.write({ 'src/b/big/.env': 'secret\n', 'src/b/big/__pycache__/key': 'secret\n' })
  })

  t.test(`${user.name} cannot write in a mounted folder or its masks`, async (t) => {
    const paths = ['big/f1.js', 'big/new.js', 'big/.env', 'big/__pycache__/new', 'huge.bin']
    const script = `for p in ${paths.join(' ')}; do (echo x > src/b/$p) || true; done`
    const { stderr, report } = reported(project, script)
    t.equal(stderr.match(/Read-only file system/g).length, paths.length)
    t.same(report.changed, [])
    t.equal(project.status(), '')
  })

  t.test(`${user.name} sees exactly the grant in random trees`, async (t) => {
    let mounts = 0
    for (const seed of SEEDS) {
      const top = `tree${seed}`
      const { files, levels, expected, writable } = randomTree(seed, top)
      project.write({ ...files, '../grant.json': grantOf(levels) })
      const grant = ['--grant', '../grant.json']

      const listing = inside(project, 'find . -type f -printf "%P %s\\n"', { grant }).stdout
      // A mask leaves the name of a dotfile, and never its content.
      const seen = linesOf(listing).filter((line) => !/\/\.env 0$/.test(line))
      t.same(seen, expected.sort(), `the files for seed ${seed}`)

      const script = `${LIST_MOUNTS}; for p in ${writable.join(' ')}; do echo new > $p; done`
      const { stdout, report } = reported(project, script, { grant })
      t.same(report.changed, writable.sort(), `the changes for seed ${seed}`)
      t.ok(report.applied && writable.every((path) => project.read(path) === 'new\n'))
      mounts += linesOf(stdout).filter((at) => at.startsWith(project.path(top))).length
    }
    t.ok(mounts > SEEDS.length / 2, 'the trees were large enough to be mounted')
  })
}

// verifies: scenario.harness.ignored
t.test(
  'an ignored file shows neither name nor content, even one saved during a round',
  async (t) => {
    const project = twoModules(t, {
      files: { ...many('src/b/big', 600), ...many('src/b/other', 40) },
    })
    // From the second run on, the index knows what each folder holds.
    for (const run of [1, 2]) t.equal(inside(project, `ls src/b/big/f${run}.js`).status, 0)
    project.write({ 'src/b/other/hidden.tmp': '', 'src/b/other/cache/hidden': '' })
    const list = 'find . -name "*.tmp" -o -name cache'
    for (const path of ['src/b/big/f1.js', 'src/b/other/f1.js', 'src/b/other/f2.js']) {
      t.equal(inside(project, `${list}; ls ${path}`).stdout, `${path}\n`)
    }

    const script = `echo ready; read -r line; ${list}; cat src/b/big/f7.js; ! touch src/b/big/new`
    const { child, ended } = project.start([
      'sandbox',
      ...IMPLEMENT_A,
      '--network',
      'sh',
      '-ec',
      script,
    ])
    await once(child.stdout, 'readable')
    project.write({ 'src/b/big/late.tmp': 'secret\n' })
    child.stdin.end('\n')
    t.match(await ended, { status: 0, stdout: /^ready\n7\n$/, stderr: /Read-only/ })
  },
)

/** A tree, a grant on it, and what that grant should show, worked out without the product's code. */
function randomTree(seed, top) {
  let state = seed * 7919
  const pick = (choices) => {
    state = (state * 48271) % 2147483647
    return choices[state % choices.length]
  }
  const tree = { files: {}, levels: {}, expected: [], writable: [] }

  const addFile = (path, level) => {
    tree.files[path] = path
    if (level) tree.expected.push(`${path} ${level === 'names' ? 0 : path.length}`)
    if (level === 'rw') tree.writable.push(path)
  }
  const addFolder = (folder, inherited, depth) => {
    const own = pick([undefined, undefined, undefined, 'ro', 'ro', 'ro', 'rw', 'names'])
    if (own) tree.levels[`${folder}/`] = own
    const level = own ?? inherited
    for (const path of Object.keys(many(folder, pick([1, 3, 40, 40, 250])))) addFile(path, level)

    const exact = pick([undefined, undefined, undefined, undefined, 'ro', 'rw', 'names'])
    if (exact) tree.levels[`${folder}/exact.js`] = exact
    addFile(`${folder}/exact.js`, exact ?? level)
    const skipped = pick(['', '', '.env', 'x.tmp', 'cache/x.js', '.hidden/x.js', 'dist/x.js'])
    if (skipped) addFile(`${folder}/${skipped}`, undefined)

    const names = depth === 0 ? [] : pick([['p'], ['p', 'q'], ['p', 'q', 'r']])
    for (const name of names) addFolder(`${folder}/${name}`, level, depth - 1)
  }
  addFolder(top, undefined, 2)
  return tree
}
