import assert from 'node:assert/strict'
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { answering } from '../support/answers.js'
import { CHECKOUT, run, SYSTEM_PATH } from '../support/concorde.js'
import { Project } from '../support/project.js'
import t from '../support/tap.js'
import { IS_THOROUGH } from '../support/users.js'

const MANIFEST = JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8'))

/** With this machine's registry, cache and certificates, but not what `npm test` or tap has set. */
function npm(cwd, ...args) {
  const isOwn = ([name]) =>
    /^(?:_?TAP|NODE_OPTIONS$|npm_(?!config_(?:registry|cache|cafile)))/.test(name)
  const env = Object.fromEntries(Object.entries(process.env).filter((entry) => !isOwn(entry)))
  const quiet = ['--prefer-offline', '--no-audit', '--no-fund']
  const { status, stdout, stderr } = run(['npm', ...args, ...quiet], { cwd, env })
  assert.equal(status, 0, stderr)
  return stdout
}

function assertInstalls(t, source) {
  const { root: prefix } = new Project(t)
  npm(prefix, 'install', '--global', '--prefix', prefix, source)
  const namesIn = (...path) => readdirSync(join(...path)).sort()
  t.strictSame(namesIn(prefix, 'bin'), Object.keys(MANIFEST.bin).sort())
  const pages = namesIn(prefix, 'share/man').flatMap((section) =>
    namesIn(prefix, 'share/man', section),
  )
  t.strictSame(pages.sort(), namesIn(CHECKOUT, 'dist/man'))

  const installed = join(prefix, 'lib/node_modules/concorde')
  t.notOk(existsSync(join(installed, 'node_modules')), 'it depends on nothing')
  const notices = readFileSync(join(installed, 'dist/NOTICES.txt'), 'utf8')
  for (const holder of [/^markdown-it \d/m, /^execa \d/m, /^zod \d/m, /Oniguruma LICENSE/]) {
    t.match(notices, holder)
  }
  assertMainJob(t, join(prefix, 'bin'))
}

/** From no Specs to a merged change by a worker, with only `programs` added to PATH. */
function assertMainJob(t, programs) {
  const project = new Project(t).write({
    'src/a.txt': 'wrong\n',
    '.concorde/checks/module.project.json': {
      checks: [{ id: 'check.right', argv: ['grep', 'right', 'src/a.txt'], timeout_seconds: 60 }],
    },
    '.concorde/workers.json': {
      schema_version: 2,
      enabled_models: { script: {} },
      default: { backend: 'command', model: 'script' },
    },
  })
  const done = { addresses: [] }
  answering(project, { worker: [{ sh: 'echo right > src/a.txt', output: done }] })
  const script = `
    concorde install
    concorde-init --propose --name App | concorde init --apply --proposal -
    git add --all && git commit --message Start
    .concorde/bin/concorde task open fix --goal Fix --modules module.project
    (cd .claude/worktrees/fix && .concorde/bin/concorde run implement && concorde delivery)
    concorde task merge fix`
  const env = { PATH: `${programs}:${SYSTEM_PATH}` }
  const { status, stderr } = project.run(['sh', '-ec', script], { env })
  t.equal(status, 0, stderr)
  t.equal(project.read('src/a.txt'), 'right\n')
  t.ok(project.has('.concorde/framework/dist/lib/queries.bytecode'))
}

// verifies: scenario.distribution.packed
t.test("npm pack's tarball is small and whole, and does the main job", async (t) => {
  const { root } = new Project(t)
  const packing = ['pack', '--json', '--ignore-scripts', '--pack-destination', root]
  // npm 10 runs `prepare` even so, which must not rebuild under the other tests.
  const source = join(root, 'source')
  cpSync(CHECKOUT, source, {
    recursive: true,
    filter: (path) => !/\/(?:node_modules|\.git|\.tap)$/.test(path),
  })
  writeFileSync(join(source, 'package.json'), JSON.stringify({ ...MANIFEST, scripts: {} }))
  const [{ filename, files, unpackedSize }] = JSON.parse(npm(source, ...packing))
  t.ok(unpackedSize < 8e6, `${unpackedSize} bytes`)
  t.strictSame(
    files.filter(({ path }) => /^(?:test|lib|bin)\/|node_modules|bytecode/.test(path)),
    [],
  )
  assertInstalls(t, join(root, filename))
})

if (IS_THOROUGH) {
  t.test('installed from a Git URL, it builds itself and does the same', async (t) => {
    const origin = new Project(t)
    const listing = run(
      ['git', '-c', 'safe.directory=*', 'ls-files', '-z', '-co', '--exclude-standard'],
      { cwd: CHECKOUT },
    )
    for (const path of listing.stdout
      .split('\0')
      .filter((it) => it && existsSync(join(CHECKOUT, it)))) {
      cpSync(join(CHECKOUT, path), origin.path(path))
    }
    assertInstalls(t, `git+file://${origin.commit().root}`)
  })
}
