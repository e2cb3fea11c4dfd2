import assert from 'node:assert/strict'
import fc from 'fast-check'
import { projectWith } from '../support/project.js'
import t from '../support/tap.js'
import { emptyFiles, restore } from './grants.js'

const FILES = [
  'src/a.js',
  'src/[id] é.js',
  'src/.hidden/h.js',
  'src/one/.keep',
  'src/one/b.js',
  'src/one/dist/d.js',
  'src/one/two/c.js',
  'src/one/two/trace.log',
  'src/one-more/e.js',
]
const FOLDERS = ['src', 'src/.hidden', 'src/one', 'src/one/dist', 'src/one/two', 'src/one-more']
const SKIPPED = ['src/.hidden/', 'src/one/.keep', 'src/one/dist/', 'src/one/two/trace.log']

const project = projectWith(t, {
  parts: ['spec'],
  modules: { shop: { binds: ['.gitignore', 'src/', 'src/one/two/', 'src/a.js', ...SKIPPED] } },
  files: emptyFiles(FILES),
})

t.test('whatever is bound, the child gets just those files and the parent the rest', async (t) => {
  const paths = fc.shuffledSubarray([...FILES, ...FOLDERS], { minLength: 1, maxLength: 3 })
  const property = fc.property(paths, (bound) => {
    const args = ['module', 'add', 'module.new', '--title', 'New', '--bind', ...bound]
    const { status, stderr } = restore(project).concorde(args)
    assert.equal(status, 0, stderr)

    const isBound = (file) => bound.some((path) => file === path || file.startsWith(`${path}/`))
    const { modules } = project.concorde(['modules', '--files']).json.result
    const filesOf = (id) => modules.find((module) => module.id === id).files
    const staying = ['.gitignore', ...FILES.filter((file) => !isBound(file))]
    assert.deepEqual(filesOf('module.new'), FILES.filter(isBound).sort())
    assert.deepEqual(filesOf('module.shop'), staying.sort())
  })
  t.doesNotThrow(() => fc.assert(property, { seed: 1, numRuns: 12 }))
})
