import { projectWith } from '../../support/project.js'
import { GLOSSARY } from '../../support/specs.js'
import t from '../../support/tap.js'
import { restore } from '../grants.js'
import { keysOf } from './layered.js'

const project = projectWith(t, {
  modules: {
    root: {},
    a: { binds: ['src/a/', 'a.js'], text: 'It needs [y](../glossary.json#concept.y).' },
    b: { binds: ['src/b/'] },
    c: { binds: ['src/c/'], uses: ['a'] },
  },
  concepts: { x: 'a', y: 'b', z: 'c' },
  files: { 'a.js': 'a', 'src/a/1': '1', 'src/b/2': '2', 'src/c/3': '3', '.gitignore': '*.tmp\n' },
})
const start = project.git('rev-parse', 'HEAD')
t.beforeEach(() => project.git('checkout', '--quiet', '--force', '-B', 'work', start))
t.afterEach(() => restore(project))

function concerned(base = start, options = {}) {
  const { paths } = project.concorde(['impact', '--base', base], options).json.result
  return Object.fromEntries(paths.map(({ path, modules }) => [path, keysOf(modules)]))
}

t.test('--base takes every kind of change since the merge base, and no other', async (t) => {
  project.git('checkout', '--quiet', '-B', 'upstream')
  project.write({ 'src/c/theirs': '' }).commit()
  project.git('checkout', '--quiet', 'work')
  project.write({ 'src/a/committed': '' }).commit()
  project.git('mv', 'src/b/2', 'src/c/moved')
  project.write({ 'a.js': 'edited', 'src/b/new é': '', 'src/b/ignored.tmp': '' })
  t.strictSame(concerned('upstream', { cwd: 'src/c' }), {
    'a.js': 'a',
    'src/a/committed': 'a',
    'src/b/2': 'b',
    'src/b/new é': 'b',
    'src/c/moved': 'c',
  })
})

t.test('a deleted file concerns the Module that bound it, though its entry went too', async (t) => {
  project.write({ 'a.js': null })
  project.editJson('specs/a/module.md.json', ({ defines }) => defines[0].entries.pop())
  t.strictSame(concerned(), { 'a.js': 'a', 'specs/a/module.md.json': 'a,c' })
})

t.test('a Module that is gone is not named', async (t) => {
  project.write({ 'specs/c': null, 'src/c': null })
  project.editJson('.concorde/specs.json', ({ modules }) => modules.pop())
  t.strictSame(new Set(Object.values(concerned())), new Set(['']))
})

t.test('the glossary concerns only the Modules whose terms hold a changed entry', async (t) => {
  const edits = {
    c: ({ concepts }) => Object.assign(concepts[2], { definition: 'Another thing.' }),
    'a,b,c': ({ concepts }) => concepts.splice(1, 1),
    b: ({ concepts }) => concepts.push({ ...concepts[1], id: 'concept.zz' }),
    '': (glossary) => Object.assign(glossary, { $schema: 'x' }),
  }
  for (const [keys, edit] of Object.entries(edits)) {
    restore(project).editJson(GLOSSARY, edit)
    t.strictSame(concerned(), { [GLOSSARY]: keys })
  }
})

t.test('faulty Specs at the base give a warning, and absent ones give none', async (t) => {
  for (const [files, warnings] of [
    [{ 'specs/b/module.md.json': '{' }, 1],
    [{ '.concorde/specs.json': '{' }, 1],
    [{ '.concorde/config.json': null }, 0],
  ]) {
    project.write(files).commit('Break')
    project.git('revert', '--no-edit', 'HEAD')
    project.write({ 'src/a/1': 'edited' })
    const { status, json } = project.concorde(['impact', '--base', 'HEAD^'])
    t.strictSame([status, json.findings.length], [0, warnings])
    t.ok(json.result.modules.includes('module.a'))
    restore(project)
  }
})
