import { projectWith } from '../../support/project.js'
import t from '../../support/tap.js'

const NAMES = ['a/own', 'a/stray', 'b/own', 'c/own', 'd/own', 'e/x/own', 'e/y/own']
const path = (name) => `src/${name}.js`
const project = projectWith(t, {
  modules: {
    root: { contains: [...'abcde'], trees: ['./'], open: { trees: ['scripts/'] } },
    ...Object.fromEntries([...'abcde'].map((key) => [key, { trees: [`src/${key}/`] }])),
  },
  files: Object.fromEntries(
    [...NAMES.map(path), 'scripts/release.js'].map((each) => [each, `// ${each}\n`]),
  ),
})

/** Each commit is the files that it edits, or a command of `git fast-import`. One process writes them all. */
function addHistory(commits) {
  const stream = commits.map((changes, index) => {
    const data = (text) => `data ${text.length}\n${text}\n`
    const lines = changes.map((it) =>
      it.includes(' ') ? `${it}\n` : `M 100644 inline ${it}\n${data(`// ${it} ${index}`)}`,
    )
    const from = index === 0 ? 'from refs/heads/main^0\n' : ''
    return `commit refs/heads/main\ncommitter T <t@example.invalid> ${2e9 + index} +0000\n${data('Work')}${from}${lines.join('')}`
  })
  project.run(['git', 'fast-import', '--quiet'], { input: stream.join('') })
  project.git('reset', '--quiet', '--hard')
}

const times = (amount, ...names) =>
  Array.from({ length: amount }, () => [
    ...names.map(path),
    'scripts/release.js',
    'src/a/own.test.js',
  ])
const everything = [
  ...NAMES.map(path),
  ...Array.from({ length: 30 }, (_, n) => path(`b/generated-${n}`)),
]
addHistory([
  ...times(4, 'a/stray', 'b/own'),
  ['R src/a/stray.js src/a/moved.js'],
  ...times(2, 'a/moved', 'b/own'),
  ...times(8, 'a/own'),
  ...times(6, 'c/own', 'd/own'),
  ...times(2, 'd/own'),
  ...times(10, 'e/x/own'),
  ...times(10, 'e/y/own'),
  everything.map((each) => each.replace('stray', 'moved')),
])
const fitOf = async (input, at = project) =>
  (await at.invoke('modules', { fit: true, ...input })).result.fit

// verifies: scenario.spec.fit
t.test(
  '--fit follows renames, skips mechanical commits and open files, and names the mending commands',
  async (t) => {
    const fit = await fitOf({})
    t.strictSame(fit.commits, { read: 45, counted: 42, mechanical: 1 })
    t.strictSame(fit.pairs, [
      { module: 'module.b', other: 'module.a', together: 6, percent: 100, related: false },
      { module: 'module.c', other: 'module.d', together: 6, percent: 100, related: false },
    ])
    t.strictSame(
      fit.suggestions.map(({ command }) => command),
      [
        'concorde module bind module.b src/a/moved.js',
        'concorde module merge module.c --into module.d',
        'concorde module split module.e src/e/x/',
      ],
    )
    t.match(
      project.concorde(['modules', '--fit', '--format', 'text']).stdout,
      /module\.c +module\.d +6 +100%/,
    )
  },
)

t.test('--modules, --commits and .git-blame-ignore-revs narrow it', async (t) => {
  t.has(await fitOf({ modules: ['module.d'] }), {
    modules: [{ id: 'module.d', commits: 8, alone: 2 }],
    pairs: [{ module: 'module.c' }],
  })
  project.write({
    '.git-blame-ignore-revs': `# Formatting\r\n${project.git('rev-parse', 'HEAD~')}\r\n`,
  })
  t.strictSame((await fitOf({ commits: 3 })).commits, { read: 3, counted: 1, mechanical: 2 })
})

t.test("a shallow clone's first commit is no change", async (t) => {
  project.git('clone', '--quiet', '--depth=3', `file://${project.root}`, '../shallow')
  t.has(await fitOf({}, project.at(project.path('../shallow'))), {
    shallow: true,
    commits: { counted: 1 },
    pairs: [],
  })
})
