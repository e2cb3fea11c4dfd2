import { projectWith } from '../support/project.js'
import { importTypeScript } from '../support/source.js'
import t from '../support/tap.js'

/**
 * Runs drift on `files` and on `importers`, whose lines are `[code, where it leads]`. Nothing is
 * declared, so each import that leads from app/ into lib/ is a finding that names its target.
 */
function holdsTargets(t, files, importers) {
  const sources = Object.entries(importers)
  const texts = sources.map(([path, lines]) => [path, lines.map(([code]) => code).join('\r\n')])
  const project = projectWith(t, {
    modules: { app: { binds: ['app/'] }, lib: { binds: ['lib/'] } },
    files: { ...files, ...Object.fromEntries(texts) },
  })
  const { findings, result } = project.concorde(['drift']).json
  const seen = [
    ...findings.map((it) => `${it.source}:${it.line} ${/leads to (\S+)/.exec(it.message)[1]}`),
    ...result.unresolved.map(({ path, line, reason }) => `${path}:${line} ${reason}`),
  ]
  const expected = sources.flatMap(([path, lines]) =>
    lines.flatMap(([, ...targets], at) => targets.map((to) => `${path}:${at + 1} ${to}`)),
  )
  t.strictSame(seen.sort(), expected.sort())
  return result
}

const empty = (...paths) => Object.fromEntries(paths.map((path) => [path, '']))

t.test('every form of JavaScript import counts, but none in a string or comment', async (t) => {
  const x = 'lib/x.ts'
  const { notes } = holdsTargets(t, empty(x, 'lib/index.tsx', 'lib/m.mts', 'lib/x.css'), {
    'app/a.ts': [
      ['/// <reference path="../lib/x.ts" />', x],
      ["import type { A } from '../lib/x.js'", x],
      ['import b, {'],
      ['  c as from, // import "../lib/x"'],
      ["} from '../lib'", 'lib/index.tsx'],
      ["export * as d from '../lib/m.mjs'", 'lib/m.mts'],
      ["import e = require('../lib/x')", x],
      ["import '../lib/x.css?inline'", 'lib/x.css'],
      ["/* require('../lib/x') */ const f = \"import '../lib/x'\" + `import '../lib/x'`"],
      ["const g = /'/.test(f) && import(`../lib/x`)", x],
      ["loader.require('../lib/x'); Array.from('../lib/x')"],
      ['class H { require(id) {} }'],
      ["import('../lib/' + f)", 'computed'],
      ["require.resolve('../lib/x')", x],
    ],
    'app/text.jsx': [["<p>Write `import x from '../lib/x'</p>"], ["require('../lib/x')", x]],
    'app/bundle.js': [[`import '../lib/x' // ${'x'.repeat(2 ** 22)}`]],
    'app/generic.tsx': [['const same = <T,>(it: T) => it'], ["import('../lib/x')", x]],
    'app/view.vue': [
      ["<template>import '../lib/x'</template>"],
      ['<script setup lang="ts">'],
      ["import x from '../lib/x'", x],
      ['</script>'],
    ],
  })
  t.match(notes, [{ path: 'app/bundle.js', message: 'over 4 MiB' }])
})

t.test('aliases and workspace packages lead to sources, with nothing built', async (t) => {
  const files = {
    ...empty('lib/ui/src/index.ts', 'lib/ui/src/parts/button.tsx', 'lib/db/code/main.ts'),
    ...empty(
      'lib/odd/whatever.ts',
      'lib/util/text.ts',
      'lib/util/deep/text.ts',
      'lib/ui/dist/x.js',
    ),
    'lib/ui/src/x.ts': '',
    'package.json': { workspaces: ['app', 'lib/*'] },
    'app/package.json': {
      name: 'app',
      imports: { '#ui': '@shop/ui', '#dom': 'jsdom' },
      dependencies: { store: 'file:../lib/db', '@util/third': '1' },
    },
    'lib/ui/package.json': {
      name: '@shop/ui',
      exports: { '.': { import: './dist/esm/index.mjs' }, './*': './dist/parts/*.js' },
    },
    'lib/db/package.json': { name: 'db', main: 'target/main.js' },
    'lib/db/tsconfig.json': { compilerOptions: { outDir: 'target', rootDir: 'code' } },
    'lib/odd/package.json': { name: 'odd', main: 'bundle.min.js' },
    'config/base.json': `\ufeff{ // shared
      "extends": "../app/tsconfig.app.json",
      "compilerOptions": { "baseUrl": "../lib", "paths": {
        "@util/*": ["none/*", "util/*"], "@util/far/*": ["util/deep/*"], } } }`,
    'app/tsconfig.json': { references: [{ path: './tsconfig.app.json' }] },
    'app/tsconfig.app.json': { extends: ['./generated.json', '../config/base'] },
  }
  const result = holdsTargets(t, files, {
    'app/src/a.ts': [
      ["import '@util/text'", 'lib/util/text.ts'],
      ["import '@util/far/text'", 'lib/util/deep/text.ts'],
      ["import 'util/text.js'", 'lib/util/text.ts'],
      ["import '@shop/ui'", 'lib/ui/src/index.ts'],
      ["import '@shop/ui/button'", 'lib/ui/src/parts/button.tsx'],
      ["import '../../lib/ui/dist/x.js'", 'lib/ui/src/x.ts'],
      ["import '#ui'", 'lib/ui/src/index.ts'],
      ["import 'store'", 'lib/db/code/main.ts'],
      ["import 'odd'", 'lib/odd/package.json'],
      ["import '#dom'; import 'node:fs'; import '@shop/sdk'; import '@util/third'"],
      ["import '@util/gone'; import '~/a'; import '#no'", 'not_found', 'not_found', 'not_found'],
    ],
  })
  t.match(result.notes, [{ path: 'app/tsconfig.app.json', message: 'generated.json' }])
})

t.test(
  'a tsconfig inherits from a package that is not installed, and survives wrong values',
  async (t) => {
    // biome-ignore lint/suspicious/noTemplateCurlyInString: TypeScript's own placeholder
    const fromConfigDir = '${configDir}/../lib/x'
    const paths = {
      '@x': [fromConfigDir],
      '@y/*': ['../y/*'],
      '@z/*': ['z/*'],
      '*a*': ['*'],
      '@n': 1,
    }
    const files = {
      ...empty('lib/x.ts', 'lib/y/y.ts', 'lib/config/z/z.ts', 'lib/merged/m.ts'),
      'lib/config/package.json': { name: '@shop/config' },
      'lib/config/base.json': {
        compilerOptions: { paths, rootDirs: ['../merged', '../../app'], baseUrl: '..' },
      },
      'app/tsconfig.json': {
        extends: ['@tsconfig/node20', '@shop/config/base.json', 7],
        compilerOptions: { baseUrl: '../lib/config', outDir: 7, target: 7 },
      },
    }
    holdsTargets(t, files, {
      'app/a.ts': [
        ["import '@x'", 'lib/x.ts'],
        ["import '@y/y'", 'lib/y/y.ts'],
        ["import '@z/z'", 'lib/config/z/z.ts'],
        ["import './m'", 'lib/merged/m.ts'],
        ["import '@n'", 'not_found'],
      ],
    })
  },
)

t.test('stylesheets, components, MDX, JSDoc, workers and mocks import too', async (t) => {
  const [x, css, partial] = ['lib/x.ts', 'lib/x.css', 'lib/sass/_part.scss']
  holdsTargets(t, empty(x, css, partial, 'lib/logo.png', 'lib/pages/a.vue', 'lib/pages/b.vue'), {
    'app/a.js': [
      ["/** @import { A } from '../lib/x.js' */", x],
      ["/** @param {Array<import('../lib/x').A>} a Not import('../lib/x') */", x],
      ["/** @example import('../lib/x') */"],
      ["new Worker(new URL('../lib/x.js', import.meta.url))", x],
      ["new URL('../lib/logo.png', import.meta.url); new URL('./out.js', import.meta.url)"],
      ["import.meta.glob(['../lib/pages/*.vue', '!**/b.vue'])", 'lib/pages/a.vue'],
      ["const load = createRequire(import.meta.url); load('../lib/x')", x],
      ["require(path.join(__dirname, '..', 'lib/x'))", x],
      ["if (require('../lib/x')) {}", x],
      ["import('node:' + name); import(`lodash/` + name)"],
    ],
    'app/a.test.ts': [
      ["await vi.importActual<Pick<Map<A, B>, 'a' | 'b'>>('../lib/x')", x],
      ["jest.createMockFromModule<A>('../lib/x'); vi.mock(import('../lib/x'))", x, x],
      ["declare module '../lib/x' {}; declare module '*.svg' {}", x],
    ],
    'app/a.scss': [
      ["@use 'sass:math'; @use '../lib/sass/part' as p with ($a: 'b');", partial],
      ["@import '../lib/x.css', 'https://example.org/a.css'; // @import '../lib/x.css';", css],
      ['@import (reference) url(../lib/x.css);', css],
      [".a { composes: b from '../lib/x.css'; content: '../lib/x.css' }", css],
      ['.b { background: url("../lib/logo.png"), url(data:image/png;base64,//) }', 'lib/logo.png'],
      ["@import './gone';", 'not_found'],
    ],
    'app/a.astro': [
      ['<!-- --- -->'],
      ['--- '],
      ["import '../lib/x'", x],
      ['---'],
      ['<script type="application/json">import "../lib/x"</script>'],
      ["<style>@import '../lib/x.css';</style>", css],
    ],
    'app/a.vue': [
      ["<!-- <script>import '../lib/x'</script> -->"],
      ['<script src="../lib/x.ts" />', x],
      ['<script lang="ts" generic="T extends A<B>">import "../lib/x"</script>', x],
    ],
    'app/a.mdx': [
      ["import X from '../lib/x'", x],
      [''],
      ['```js'],
      [''],
      ["import '../lib/x'"],
      ['```'],
    ],
  })
})

t.test('names resolve as the package manager, tsc and the bundler resolve them', async (t) => {
  const at = (name, manifest) => ({
    [`lib/${name}/package.json`]: { name, ...manifest },
    [`lib/${name}/index.js`]: '',
  })
  const dependencies = { old: '^2', fits: '^1', pinned: 'catalog:', sample: 'workspace:*' }
  const files = {
    ...empty('lib/button.ios.ts', 'lib/linked/a.js', 'lib/vite/a.js', 'lib/other/far/away.ts'),
    ...empty('lib/fits/long.js', 'lib/fits/near.js'),
    ...at('old', { version: '1.0.0' }),
    ...at('pinned', { version: '1.0.0' }),
    ...at('fits', {
      version: '1.2.0',
      exports: { './*/long.js': './long.js', './$a/*': { own: './near.js' } },
    }),
    'lib/examples/deep/package.json': { name: 'sample', main: 'a.js' },
    'lib/examples/deep/a.js': '',
    'pnpm-workspace.yaml': 'packages: [app, "lib/*"]\ncatalog:\n  pinned: ^3.0.0\n',
    'app/package.json': {
      dependencies: { ...dependencies, $l: 'link:../lib/linked', lost: 'workspace:*' },
    },
    'app/vite.config.js':
      "export default { resolve: { alias: { '~v': resolve(__dirname, '../lib/vite') } } }",
    'tsconfig.json': { files: [], references: [{ path: './config' }] },
    'config/tsconfig.json': { files: [], references: [{ path: './app.json' }] },
    'config/app.json': {
      include: ['../app'],
      compilerOptions: { moduleSuffixes: ['.ios', ''], paths: { '@/*': ['..\\lib\\*'] } },
    },
  }
  holdsTargets(t, files, {
    'app/a.ts': [
      ["import 'old'; import 'pinned'; import '$app/stores'"],
      ["import 'fits/$a/long.js'", 'lib/fits/near.js'],
      ["import 'sample'", 'lib/examples/deep/a.js'],
      ["import '$l/a'", 'lib/linked/a.js'],
      ["import '~v/a'", 'lib/vite/a.js'],
      ["import '@/button'", 'lib/button.ios.ts'],
      ["import 'lost'", 'not_found'],
      ["import '@webpack/far/away'", 'unmapped'],
    ],
  })
})

t.test('each import says whether it takes only types, and names its outside package', async (t) => {
  const project = projectWith(t, {
    modules: { app: { binds: ['app/'] } },
    files: {
      'app/a.ts': `import type A from 'types'; import { type B, type C } from '@types-too/x/y'
        import type from 'value'; import { type D, e } from 'value'; import { type as f } from 'fs/promises'
        export type * from 'types'; type G = import('types').G; import('value').then()`,
      'app/a.py': `if t.TYPE_CHECKING:\n  import types_one.x\n\n  # comment\n  import types_two\nelse:\n  import value
if not TYPE_CHECKING:\n  import value\nelse:\n  import types_three\nimport os.path\n`,
    },
  })
  const { analyzeWorktree } = await importTypeScript('lib/spec/drift/analyze.ts')
  const { imports } = await analyzeWorktree(project.root, project.root, [])
  const namesOf = (wanted) => [
    ...new Set(imports.flatMap((it) => (Boolean(it.isTypeOnly) === wanted ? it.package : []))),
  ]
  t.strictSame(namesOf(true), ['types_one', 'types_two', 'types_three', 'types', '@types-too/x'])
  t.strictSame(namesOf(false), ['value', 'os', 'node:fs'])
})

t.test("a commit's imports follow the tsconfig of that commit", async (t) => {
  const aliasTo = (target) => ({ compilerOptions: { paths: { '@x': [target] } } })
  const project = projectWith(t, {
    modules: { app: { binds: ['app/'] } },
    files: {
      ...empty('app/old.ts', 'app/new.ts'),
      'app/a.ts': "import '@x'",
      'app/tsconfig.json': { extends: './base.json' },
      'app/base.json': aliasTo('./old.ts'),
    },
  })
  project.write({ 'app/tsconfig.json': aliasTo('./new.ts'), 'app/base.json': {} })
  const { openSpecs } = await importTypeScript('lib/spec/load/specs.ts')
  const { Codebase } = await importTypeScript('lib/spec/drift/codebase/codebase.ts')
  const { readSources } = await importTypeScript('lib/spec/drift/sources.ts')
  for (const [at, path] of [
    ['HEAD', 'app/old.ts'],
    [undefined, 'app/new.ts'],
  ]) {
    const specs = await openSpecs(project.root, { at })
    const codebase = await Codebase.load(project.root, specs)
    t.strictSame(
      (await readSources(codebase)).imports.map(({ target }) => target),
      [{ path }],
    )
  }
})

t.test('Python imports lead to the module that the interpreter would load', async (t) => {
  const [init, db] = ['lib/src/shop/__init__.py', 'lib/src/shop/db.py']
  const files = {
    ...empty(init, db, 'lib/src/space/part.py', 'lib/src/types/__init__.py', 'lib/near.py'),
    ...empty('lib/one/twin/__init__.py', 'lib/two/twin/__init__.py', 'lib/code/named.py'),
    'lib/pyproject.toml': '[tool.setuptools.packages.find]\nwhere = ["code"]\n',
  }
  holdsTargets(t, files, {
    'app/a.py': [
      ['"""import shop"""  # import shop'],
      ['import os, types, requests, shop.db as db', db],
      ['from shop import (', db, init],
      ['    db as store, VERSION, OTHER,'],
      [')'],
      ['from shop.db import *', db],
      ['from space import part', 'lib/src/space/part.py'],
      ['import space; from space import third_party'],
      ['from ..lib import near', 'lib/near.py'],
      ['def load(name):'],
      ['    try: import named; from shop import db', 'lib/code/named.py', db],
      ['    except E: importlib.import_module("shop.db")', db],
      ['    importlib.import_module(name)', 'computed'],
      ['import shop.gone', 'not_found'],
      ['from .gone import x', 'not_found'],
      ['import twin', 'ambiguous'],
    ],
  })
})

t.test('every usual way to name a Python source root is read', async (t) => {
  const forms = {
    'pyproject.toml': [
      '[tool.hatch.build]\ndev-mode-dirs = ["ROOT"]',
      '[tool.hatch.build.targets.wheel]\npackages = ["ROOT/NAME"]',
      '[tool.hatch.build.targets.wheel.force-include]\n"ROOT/NAME/tax" = "NAME/tax"',
      '[tool.setuptools.package-dir]\n"NAME.tax" = "ROOT/NAME/tax"',
      '[tool.poetry]\npackages = [{ include = "NAME", from = "ROOT" }]',
      '[tool.pytest.ini_options]\npythonpath = "other ROOT"',
      '[tool.mypy]\nmypy_path = "$MYPY_CONFIG_FILE_DIR/ROOT"',
    ],
    'setup.cfg': ['[options]\npackage_dir =\n    = ROOT\n'],
    'setup.py': ['setup(package_dir={"": "ROOT"})', 'setup(packages=find_packages("ROOT"))'],
  }
  const projects = Object.entries(forms).flatMap(([file, texts]) =>
    texts.map((text) => [file, text]),
  )
  const files = Object.fromEntries(
    projects.flatMap(([file, text], n) => [
      [`lib/p${n}/${file}`, text.replaceAll('ROOT', 'code').replaceAll('NAME', `space${n}`)],
      [`lib/p${n}/code/space${n}/tax/rate.py`, ''],
    ]),
  )
  holdsTargets(
    t,
    {
      ...files,
      ...empty('lib/p0/code/requests/__init__.py', 'lib/loose/helper.py', 'lib/added/tool.py'),
      ...empty('lib/p1/src/shared/theirs.py'),
      'app/requirements.txt': 'Requests==2.0\n',
      'app/shared/__init__.py': '__path__ = pkgutil.extend_path(__path__, __name__)\n',
    },
    {
      'app/a.py': [
        ...projects.map((_, n) => [
          `from space${n}.tax import rate`,
          `lib/p${n}/code/space${n}/tax/rate.py`,
        ]),
        ['import requests, shared.third_party'],
        ['import shared.theirs', 'lib/p1/src/shared/theirs.py'],
        ['sys.path.insert(0, join(HERE, "../lib", "added"))'],
        ['import tool', 'lib/added/tool.py'],
        ['import helper', 'unmapped'],
      ],
    },
  )
})
