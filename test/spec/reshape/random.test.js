/** Random sequences of reshaping commands. `RESHAPE_SEED` repeats one. */
import { readdirSync } from 'node:fs'
import t from '../../support/tap.js'
import { IS_THOROUGH } from '../../support/users.js'
import { restore } from '../grants.js'
import { listFindings, readOwners, reshape, shopWith } from './shop.js'

const STEPS = 12
const SEEDS =
  process.env.RESHAPE_SEED?.split(',') ??
  Array.from({ length: IS_THOROUGH ? 40 : 1 }, (_, n) => n + 1)

const SOURCES = [
  'ledger/tax/a',
  'ledger/tax/b',
  'ledger/pdf/c',
  'payments/cards/d',
  'checkout/cart/e',
]
const project = shopWith(
  t,
  Object.fromEntries(
    SOURCES.map((name, index) => {
      const [sibling, home] = [SOURCES[index - 1], name.split('/')[0]]
      const other = sibling?.startsWith(home) ? sibling : `${home}/${home}`
      return [`src/${name}.js`, `import '../../${other}.js'\n`]
    }),
  ),
)
const start = project.git('rev-parse', 'HEAD')
const FILES = project.git('ls-files', 'src', 'test').split('\n')
const PATHS = [...new Set([...FILES, ...FILES.map((path) => path.replace(/[^/]*$/, ''))])]
/** Some names are the start of others, or words of the Specs. */
const NAMES = [
  'tax',
  'tax.rates',
  'ledger',
  'ledger-2',
  'books',
  'payments.cards',
  'posting',
  'module',
]

for (const seed of SEEDS) {
  // verifies: scenario.spec.reshape-at-random
  t.test(
    `seed ${seed}: each step leaves valid Specs, no drift, and every author's words`,
    async (t) => {
      restore(project).git('reset', '--quiet', '--hard', start)
      const pick = createPicker(Number(seed))
      let owners = await readOwners(project)
      let done = 0
      let hasWarned = false
      for (let step = 0; step < STEPS; step++) {
        const { modules } = project.readJson('.concorde/specs.json')
        const ids = modules.map(({ id }) => id)
        const [command, input] = chooseStep(pick, ids, owners, step)
        const label = `${command} ${JSON.stringify(input).replaceAll(project.root, '')}`
        if (pick([true, false])) addThought(pick(modules).entry, step)
        const [before, status] = [readWords('specs'), project.status()]

        const { error, result } = await reshape(project, command, input)
        if (error) {
          t.notMatch(error.code, /internal_error|breaks_/, `${label}: ${JSON.stringify(error)}`)
          t.equal(project.status(), status, 'a refusal writes nothing')
          continue
        }
        done++
        const { kept, files, notes } = result.changes ?? result
        // An author's relation may outlive its imports while one Module has no code, and a note says when that ends.
        hasWarned ||= notes.some((note) => note.includes('with no import'))
        const isExpected = (finding) => hasWarned && finding.startsWith('drift.unused-uses')
        t.strictSame(
          (await listFindings(project)).filter((each) => !isExpected(each)),
          [],
          label,
        )
        const deleted =
          command === 'remove' ? files.removed.filter((path) => !status.includes(path)) : []
        const after = [
          readWords('specs'),
          kept && readWords(kept),
          ...deleted.map(readCommittedWords),
        ].join('\n')
        t.strictSame(
          before.split('\n').filter((words) => !after.includes(words)),
          [],
          'no prose is lost',
        )

        const former = owners
        owners = await readOwners(project)
        t.strictSame(
          Object.keys(owners).sort(),
          Object.keys(former).sort(),
          'each file still has a Module',
        )
        if (command === 'bind' && FILES.includes(input.paths[0].slice(project.root.length + 1)))
          t.equal(owners[input.paths[0].slice(project.root.length + 1)], input.id)
        if (pick([true, false])) project.commit()
      }
      t.ok(done >= STEPS / 3, 'enough steps succeed')
    },
  )
}

function chooseStep(pick, ids, owners, step) {
  const [id, fresh] = [pick(ids), `module.${pick(NAMES)}`]
  const path = () => project.path(pick(PATHS))
  const own = FILES.filter((each) => owners[each] === id).map((each) => project.path(each))
  return pick([
    [
      'add',
      {
        id: fresh,
        title: `Part ${step}`,
        parent: id,
        bind: [path(), path()],
        'follow-imports': true,
      },
    ],
    ['bind', { id, paths: [path()] }],
    ['bind', { id, paths: [path(), path()] }],
    ['rename', { old: id, new: fresh, ...pick([{}, { title: `Name ${step}: "#"` }]) }],
    ['merge', { id, into: pick(ids) }],
    ['split', pick([{ id }, { id, into: [[fresh, pick(own) ?? path()]] }])],
    ...(ids.length > 3 ? [['remove', { id }]] : []),
  ])
}

/** An author goes on writing between the steps. */
function addThought(path, step) {
  project.write({ [path]: `${project.read(path)}\nThought number ${step} stays.\n` })
}

/** One line for each paragraph of the documents in a folder. */
function readWords(folder) {
  const top = folder.startsWith('/') ? folder : project.path(folder)
  const paths = readdirSync(top, { recursive: true }).filter((path) => path.endsWith('.md'))
  return paths.map((path) => toWords(project.read(`${top}/${path}`))).join('\n')
}

function readCommittedWords(path) {
  return path.endsWith('.md') ? toWords(project.git('show', `HEAD:${path}`)) : ''
}

/** Leaves out what may change: headings, fences, stock sentences, anchors, links' targets, and the titles of entries. */
function toWords(text) {
  return text
    .replace(/```.*?```/gs, '')
    .split(/\n\s*\n|\n(?=- )/)
    .filter((paragraph) => !/^#|not written down yet|so a task on any Module/.test(paragraph))
    .map((paragraph) => paragraph.replace(/<a id=.*?<\/a>|\]\([^)]*\)|\[/g, ''))
    .map((paragraph) =>
      paragraph
        .replace(/^- (?:Name \d+: "\\#"|\w+)/, '')
        .replace(/\s+/g, ' ')
        .trim(),
    )
    .join('\n')
}

function createPicker(seed) {
  let state = seed * 7919
  return (items) => {
    state = (state * 48271) % 2147483647
    return items[Math.floor((state / 2147483647) * items.length)]
  }
}
