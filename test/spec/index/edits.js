/** Random edits of a small project, of every kind that an answer from the index could miss. */
import * as fs from 'node:fs'
import fc from 'fast-check'
import { specFiles } from '../../support/specs.js'

export const KEYS = ['a', 'b', 'c']
export const CODE_FILES = KEYS.flatMap((key) =>
  ['one.js', 'sub/two.js', 'sub/new/x.test.js', '.env', 'out.tmp'].map(
    (name) => `src/${key}/${name}`,
  ),
).concat('notes.txt', 'hooks/pre-commit', 'docs/guide.md')

const READINGS = KEYS.flatMap((key) => [`specs/${key}/module.md`, `specs/${key}/more.md`])
const any = (values) => fc.constantFrom(...values)
const steps = '\n\n- WHEN it is asked\n- THEN it answers'
const contract = (version) =>
  JSON.stringify({ id: 'contract.k', version, semantics: 'It is.', schema: {}, example: 1 })

/** Ids come from a small pool, so that readings define, repeat and link each other's. */
const PASSAGES = [
  ...['x', 'y'].flatMap((name) => [
    `## scenario.${name} — Title ${name}${steps}`,
    `## req.${name} — Code\n\nIt SHALL work.`,
    ...KEYS.map((key) => `See [it](../${key}/more.md#req.${name}).`),
    `req.${name} — is only mentioned`,
    `A [term](../glossary.json#concept.${name}).`,
    `Plain Term ${name}; and more.`,
  ]),
  ...['Usage', 'Other'].map((title) => `## ${title}`),
  ...KEYS.map((key) => `Read [that](../${key}/more.md#usage).`),
  ...['[A file](../../notes.txt).', '![A picture](../../src/a/out.tmp)', '<a id="spare"></a>'],
  ...[1, 2].map((version) => `\`\`\`concorde-contract\n${contract(version)}\n\`\`\``),
  '```d2\na: Module a\nb: Module b\na -> b\n```',
]

const SOURCES = [
  ...['x', 'y', 'z'].map((name) => `// verifies: scenario.${name}\ntest('t', () => {})\n`),
  ...KEYS.map((key) => `import '../${key}/one.js'\n`),
  '',
]

const IGNORE_FILES = ['.gitignore', 'src/a/.gitignore', '.git/info/exclude', '../home/ignore']

const moduleOf = (key) =>
  fc.record({
    binds: fc.subarray([`src/${key}/`, ...(key === 'a' ? ['notes.txt', 'src/b/sub/'] : [])]),
    trees: fc.option(any([[`src/${key}/`], ['./']]), { freq: 2, nil: undefined }),
    uses: fc.subarray(
      KEYS.filter((other) => other !== key).map((target) =>
        key === 'c' ? { target, relies_on: ['req.x'] } : target,
      ),
    ),
    participates: fc.subarray([
      { contract: 'contract.k', version: 1, role: 'provided', peer: 'external', meaning: '#spare' },
    ]),
    documents: fc.constant({ more: '# More\n' }),
  })

const edit = (weight, name, parameters, apply) => ({
  weight,
  arbitrary: fc.tuple(...parameters).map((values) => ({
    description: `${name} ${JSON.stringify(values)}`,
    apply: (project) => apply(project, ...values),
  })),
})

export const edits = fc.oneof(
  edit(12, 'toggle a passage', [any(READINGS), any(PASSAGES)], (project, path, passage) => {
    const text = project.has(path) ? project.read(path) : ''
    const added = `\n${passage}\n`
    project.write({ [path]: text.includes(added) ? text.replace(added, '') : text + added })
  }),
  edit(3, 'swap letters, keeping size and time', [any([...READINGS, ...CODE_FILES])], swapLetters),
  edit(6, 'write code', [any(CODE_FILES), any(SOURCES)], (project, path, text) => {
    fs.rmSync(project.path(path), { force: true })
    project.write({ [path]: text })
  }),
  edit(3, 'delete', [any([...CODE_FILES, 'src/b/sub'])], (project, path) =>
    fs.rmSync(project.path(path), { force: true, recursive: true }),
  ),
  edit(1, 'make a link', [any(CODE_FILES)], (project, path) => {
    fs.rmSync(project.path(path), { force: true })
    project.link(path, 'elsewhere')
  }),
  edit(3, 'ignore', [any(IGNORE_FILES), any(['*.tmp', 'new/', '.env', 'sub/', ''])], ignore),
  edit(1, 'configure', [any(['core.hooksPath', 'core.excludesFile']), fc.boolean()], configure),
  edit(
    2,
    'redraw',
    [fc.record(Object.fromEntries(KEYS.map((key) => [key, moduleOf(key)])))],
    redraw,
  ),
  edit(1, 'retitle a term', [any(['Term x', 'Plain', 'Code'])], (project, title) =>
    project.editJson('specs/glossary.json', ({ concepts }) => {
      concepts[0].title = title
    }),
  ),
  edit(
    2,
    'git',
    [
      any([
        ['add', '-A'],
        ['rm', '-rq', '--cached', '--ignore-unmatch', '-f', 'src/a'],
      ]),
    ],
    (project, words) => project.git(...words),
  ),
  edit(1, 'switch branches', [], (project) => {
    const other = project.git('branch', '--show-current') === 'main' ? 'other' : 'main'
    project.commit().git('switch', '--quiet', other)
  }),
  edit(2, 'damage the index', [fc.nat(), any(['delete', 'cut', 'flip'])], damageIndex),
)

function redraw(project, modules) {
  const manifest = project.read('.concorde/protocol/manifest.json')
  const files = specFiles({ modules, concepts: { x: 'a', y: 'b' }, manifest })
  const isKept = ([path]) => !path.endsWith('.md') || !project.has(path)
  project.write(Object.fromEntries(Object.entries(files).filter(isKept)))
}

/** `x` and `y` end the ids, and the Modules' folders differ in one letter too. */
function swapLetters(project, path) {
  const file = project.path(path)
  const stats = fs.lstatSync(file, { throwIfNoEntry: false })
  if (!stats?.isFile()) return
  const swapped = { '.x': '.y', '.y': '.x', '/a/': '/b/', '/b/': '/a/' }
  project.run(['cp', '-p', file, `${project.tmp}/times`])
  fs.writeFileSync(
    file,
    project.read(path).replace(/\.[xy]\b|\/[ab]\//g, (found) => swapped[found]),
  )
  project.run(['touch', '-r', `${project.tmp}/times`, file])
}

function ignore(project, path, rule) {
  const kept = path === '.gitignore' ? project.read(path).replace(/^[^#]*/, '') : ''
  project.write({ [path]: `${rule}\n${kept}` })
}

function configure(project, name, isSet) {
  const value = name === 'core.hooksPath' ? 'hooks' : `${project.home}/ignore`
  project.git('config', '--global', name, isSet ? value : `${project.tmp}/none`)
}

function damageIndex(project, number, how) {
  const folder = project.path('.concorde/cache/index/primary')
  const names = fs.readdirSync(folder)
  const file = `${folder}/${names[number % names.length]}`
  const bytes = fs.readFileSync(file)
  const at = number % Math.max(1, bytes.length)
  if (how === 'flip') bytes[at] ^= 1
  if (how === 'delete') fs.rmSync(file)
  else fs.writeFileSync(file, how === 'cut' ? bytes.subarray(0, at) : bytes)
}
