import { projectWith } from '../../support/project.js'
import t from '../../support/tap.js'
import { emptyFiles, runGrant } from '../grants.js'

const numbered = (length, pathOf) => Array.from({ length }, (_, index) => pathOf(index))
const project = projectWith(t, {
  modules: {
    mine: { binds: ['src/mine/', 'src/deep/er/one.js'] },
    rest: { binds: ['src/rest/', 'lib/'] },
  },
  files: emptyFiles([
    'src/mine/a.js',
    'src/deep/er/one.js',
    ...numbered(300, (index) => `src/rest/${index % 30}/${index}.js`),
    ...numbered(40, (index) => `lib/${index + 10}.js`),
  ]),
})
const linesOf = (type) => runGrant(project, 'mine', type, '--format', 'text').stdout.split('\n')

t.test('grant --format text folds a folder of one level into a count', async (t) => {
  t.strictSame(linesOf('implement'), [
    'implement on module.mine',
    '',
    'ro  lib/ (40 files)',
    'ro  specs/mine/ (2 files)',
    '    src/',
    'rw  ├── deep/er/one.js',
    'rw  ├── mine/ (whole folder)',
    'ro  └── rest/ (300 files)',
    '',
    'rw: 1 file, 1 whole folder; ro: 342 files. 0 terms. Every other path is denied.',
    '',
  ])
})

t.test('many neighbours of one level are counted, and hide none of another', async (t) => {
  project.editJson('specs/mine/module.md.json', ({ module }) => {
    module.includes.push({ kind: 'external', target: 'lib/49.js', reason: 'Needed.' })
  })
  t.strictSame(linesOf('review-architecture').slice(2, 10), [
    '       lib/',
    ...numbered(5, (index) => `names  ├── ${index + 10}.js`),
    'ro     ├── 49.js',
    'names  └── … 34 more (34 files)',
  ])
})

t.test('folders are named before files', async (t) => {
  project.write({ 'lib/util/a.js': '', 'lib/util/b.js': '' })
  t.match(linesOf('review-architecture').join('\n'), /^names +├── util\/ \(2 files\)$/m)
})
