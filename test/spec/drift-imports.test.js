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
