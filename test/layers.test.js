import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join, posix } from 'node:path'
import ts from 'typescript'
import { CHECKOUT, COMMANDS } from './support/concorde.js'
import { importTypeScript } from './support/source.js'
import t from './support/tap.js'

const { PART_NEEDS } = await importTypeScript('lib/base/parts.ts')

/** The folders of lib/ that each folder may import, besides itself. */
const MAY_IMPORT = {
  base: [],
  cli: ['base'],
  ...Object.fromEntries(
    Object.entries(PART_NEEDS).map(([part, needs]) => [part, ['base', 'cli', ...needs]]),
  ),
  // To keep merges out during an update. Its bundle holds that code, so it needs no part.
  distribution: ['base', 'cli', 'kernel'],
}

t.test('lib/ holds only base, cli and the parts', async (t) => {
  const strangers = readdirSync(join(CHECKOUT, 'lib')).filter((name) => !(name in MAY_IMPORT))
  t.strictSame(strangers, [])
})

// verifies: scenario.concorde.layers
t.test('a folder of lib/ imports only base, cli and the parts that it needs', async (t) => {
  const files = sourcesIn('lib')
  t.ok(files.flatMap(importsOf).includes('lib/base/errors/refusal.ts'), 'imports are found')
  t.strictSame(
    files.flatMap((file) => forbiddenImports(file, file.split('/')[1])),
    [],
  )
})

// verifies: scenario.concorde.layers
t.test('an executable imports only what its declared part may', async (t) => {
  const parts = new Map(
    COMMANDS.map(({ name, part }) => [`bin/concorde-${name.replaceAll(' ', '-')}.ts`, part]),
  ).set('bin/concorde.ts', 'cli')
  t.strictSame(sourcesIn('bin').sort(), [...parts.keys()].sort())
  t.strictSame(
    [...parts].flatMap(([file, part]) => forbiddenImports(file, part)),
    [],
  )
})

t.test(
  "no two folders of lib/ import each other, counting a folder's own files apart from its subfolders",
  async (t) => {
    const imported = new Map()
    for (const file of sourcesIn('lib')) {
      const folder = posix.dirname(file)
      imported.set(folder, [...(imported.get(folder) ?? []), ...importsOf(file).map(posix.dirname)])
    }
    t.ok(imported.get('lib/spec/init').includes('lib/spec/edit'), 'imports are found')
    const twoWay = [...imported].flatMap(([folder, targets]) =>
      [...new Set(targets)]
        .filter((target) => folder < target && imported.get(target)?.includes(folder))
        .map((target) => `${folder} and ${target}`),
    )
    t.strictSame(twoWay, [])
  },
)

t.test('only the process module and the pi extension import node:child_process', async (t) => {
  const importers = [...sourcesIn('lib'), ...sourcesIn('bin')].filter((file) =>
    /['"](?:node:)?child_process['"]/.test(readFileSync(join(CHECKOUT, file), 'utf8')),
  )
  t.strictSame(importers.sort(), [
    'lib/base/process/spawn.ts',
    // It runs inside pi, in the sandbox, where Concorde's libraries are not mounted.
    'lib/harness/backends/pi/extension/confined.ts',
  ])
})

t.test('a test borrows fixtures only from its own part and from test/support/', async (t) => {
  const borrowed = sourcesIn('test', '.js').flatMap((file) => {
    const allowed = [`test/${file.split('/')[1]}/`, 'test/support/']
    // The scanner also finds the imports in a test's sample code, which name no file.
    return importsOf(file)
      .filter((target) => existsSync(join(CHECKOUT, target)))
      .filter((target) => !allowed.some((prefix) => target.startsWith(prefix)))
      .map((target) => `${file} imports ${target}`)
  })
  t.strictSame(borrowed, [])
})

t.test('each part lists the needs of its needs, and is not among them', async (t) => {
  for (const [part, needs] of Object.entries(PART_NEEDS)) {
    const unlisted = needs.flatMap((need) => PART_NEEDS[need]).filter((far) => !needs.includes(far))
    t.strictSame(unlisted, [], part)
    t.notOk(needs.includes(part), `${part} is in no cycle`)
  }
})

function forbiddenImports(file, folder) {
  const allowed = [folder, ...MAY_IMPORT[folder]].map((name) => `lib/${name}/`)
  return importsOf(file)
    .filter((target) => /^(?:lib|bin|test)\//.test(target))
    .filter((target) => !allowed.some((prefix) => target.startsWith(prefix)))
    .map((target) => `${file} imports ${target}`)
}

/** Type imports, `import()` and `require` count too. */
function importsOf(file) {
  const { importedFiles } = ts.preProcessFile(
    readFileSync(join(CHECKOUT, file), 'utf8'),
    true,
    true,
  )
  return importedFiles
    .filter(({ fileName }) => fileName.startsWith('.'))
    .map(({ fileName }) => posix.join(posix.dirname(file), fileName))
}

function sourcesIn(folder, extension = '.ts') {
  const args = ['ls-files', '--cached', '--others', '--exclude-standard', `${folder}/*${extension}`]
  return execFileSync('git', args, { cwd: CHECKOUT, encoding: 'utf8' }).trim().split('\n')
}
