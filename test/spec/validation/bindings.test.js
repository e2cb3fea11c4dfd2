import { testRules } from '../../support/rules.js'
import { GLOSSARY } from '../../support/specs.js'
import t from '../../support/tap.js'
import { A, all, B, edit, inclusion, push, soundProject, track, write } from './structure.js'

const bind = (...entries) => push(A, 'defines.0.entries', ...entries)
const external = (target) => push(A, 'module.includes', inclusion('external', target))
const install = (path, ...lists) =>
  all(
    write({ [path]: '' }),
    edit('.concorde/install.json', (receipt) => {
      for (const list of lists) receipt[list] = [...(receipt[list] ?? []), path]
    }),
  )
const submodule = (project) => {
  project.write({ 'lib/sdk/api.txt': '' })
  project.git('update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},lib/sdk`)
}
const manyFiles = (pathOf) =>
  track(Object.fromEntries(Array.from({ length: 200 }, (_, index) => [pathOf(index), ''])))

testRules(t, soundProject(t), [
  {
    rule: 'CHK.binds.exists',
    when: 'an entry is missing',
    fails: bind('app/[id]/$x.ts'),
    passes: all(write({ 'app/[id]/$x.ts': '' }), bind('app/[id]/$x.ts')),
    at: A,
  },
  {
    rule: 'CHK.binds.exists',
    when: 'a file is written as a directory',
    fails: bind('src/a/a.js/'),
    passes: bind('src/a/a.js'),
    at: A,
    says: /Write "src\/a\/a\.js"/,
  },
  {
    rule: 'CHK.binds.exists',
    when: 'a directory is written as a file',
    fails: bind('src'),
    passes: bind('src/'),
    at: A,
    says: /Write "src\/"/,
  },
  {
    rule: 'CHK.binds.skipped',
    when: 'tracked source lies in a build folder that its entry skips',
    fails: track({ 'src/a/build/plan.js': '' }),
    passes: all(track({ 'src/a/build/plan.js': '', 'dist/out.js': '' }), bind('src/a/build/')),
    at: 'src/a/build/plan.js',
    says: /concorde fix/,
  },
  {
    rule: 'CHK.binds.disjoint',
    when: 'two realizations list one entry',
    fails: edit(A, ({ defines }) => defines.push({ ...defines[0], id: 'realization.a.more' })),
    passes: bind('src/b/', 'src/a/a.js'),
    at: A,
  },
  {
    rule: 'CHK.binds.no-spec',
    when: 'metadata is bound',
    fails: bind(B),
    passes: all(write({ 'specs/b/logo.svg': '' }), bind('specs/b/logo.svg')),
    at: A,
  },
  {
    rule: 'CHK.binds.no-spec',
    when: 'the glossary is bound',
    fails: bind(GLOSSARY),
    at: A,
  },
  {
    rule: 'CHK.binds.no-spec',
    when: 'generated/ is bound',
    fails: bind('generated/'),
    passes: bind('src/a/generated/'),
    at: A,
  },
  {
    rule: 'CHK.binds.no-spec',
    when: '.concorde/ is bound',
    fails: bind('.concorde/config.json'),
    at: A,
  },
  {
    rule: 'CHK.binds.no-spec',
    when: 'a directory holds a document',
    fails: bind('specs/b/'),
    at: A,
    says: /holds specs\/b\/module\.md/,
  },
  {
    rule: 'CHK.binds.installed',
    when: 'a directory covers an installed file',
    fails: install('src/a/tool.js', 'files'),
    passes: all(install('src/a/.tool.js', 'files'), install('src/a/own.js', 'files', 'amended')),
    at: A,
  },
  {
    rule: 'CHK.binds.unbound',
    when: 'a tracked file has no Module',
    fails: track({ 'café.js': '' }),
    passes: all(
      (project) => project.link('link', 'src'),
      track({ 'generated/x': '', 'x/dist/y': '', 'build/x': '', 'vendor/.x': '' }),
      submodule,
      write({ 'untracked.js': '' }),
    ),
    at: 'café.js',
  },
  {
    rule: 'CHK.binds.unbound',
    when: 'a directory entry skips a tracked file',
    fails: track({ 'src/a/.rc': '' }),
    passes: all(track({ 'src/a/.rc': '' }), bind('src/a/.rc')),
    at: 'src/a/.rc',
  },
  {
    rule: 'CHK.binds.unbound',
    when: 'a whole folder is one finding',
    fails: manyFiles((index) => `src/new/${index}/x.js`),
    passes: manyFiles((index) => `src/a/${index}/x.js`),
    at: 'src/new/0/x.js',
    says: /200 files in src\/new\/:.*\n.*bind ID src\/new\//,
  },
  {
    rule: 'CHK.external.exists',
    when: 'the material is missing',
    fails: external('vendor/gone.txt'),
    passes: external('vendor/api.txt'),
    at: A,
  },
  {
    rule: 'CHK.external.exists',
    when: 'the material is not tracked',
    fails: all(write({ 'lib/sdk/api.txt': '' }), external('lib/sdk/')),
    passes: all(submodule, external('lib/sdk/')),
    at: A,
    says: /git add -- lib\/sdk\//,
  },
  {
    rule: 'CHK.external.no-overlap',
    when: 'it holds a document',
    fails: external('specs/c/'),
    passes: external('vendor/'),
    at: A,
  },
  {
    rule: 'CHK.external.no-overlap',
    when: 'it holds an entry',
    fails: external('src/'),
    at: A,
  },
  {
    rule: 'CHK.external.no-overlap',
    when: 'an entry covers it',
    fails: external('src/b/b.js'),
    passes: all(track({ 'src/b/dist/api.txt': '' }), external('src/b/dist/')),
    at: A,
  },
])
