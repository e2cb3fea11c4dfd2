import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import type { Plugin } from 'esbuild'
import { JQ_WASM } from '../../base/installation/installation.ts'
import { bundle, type Outputs } from './bundler.ts'
import { compress, storedName } from './compression.ts'

/** Large packages are bundled once, beside the executables, and loaded where they are imported. */
const SHARED_PACKAGES: Record<string, string> = {
  '@cucumber/gherkin': 'gherkin',
  ajv: 'ajv',
  entities: 'entities',
  execa: 'execa',
  'jq-wasm': 'jq',
  'jsonc-parser': 'jsonc',
  'markdown-it': 'markdown-it',
  picomatch: 'picomatch',
  sax: 'sax',
  yaml: 'yaml',
  'zx/core': 'zx',
}

/** The MCP SDK has many entry points. One file of ours gathers what we use of them into one chunk. */
const MCP_SDK = { prefix: '@modelcontextprotocol/sdk/', file: 'mcp', entry: 'lib/cli/mcp/sdk.ts' }

const PAGE_WRITER = 'dist/lib/docsite.mjs'
const PAGE_WRITER_BANNER = `// Generated: Concorde's Spec reader and page writer. Do not edit.
// Includes markdown-it and its dependencies, jsonc-parser, xss, cssfilter, github-slugger, sirv and its dependencies, and parts of ajv, under their own licences.`

/** Builds what the executables load, start or hand out. */
export async function buildLibraries(): Promise<Outputs> {
  // The CommonJS entry, where there is one: only its `default` survives being required.
  const { resolve } = createRequire(import.meta.url)
  const shared = Object.entries(SHARED_PACKAGES).map(([name, file]) => [file, resolve(name)])
  const outputs = await Promise.all([
    bundle({
      entryPoints: {
        ...Object.fromEntries(shared),
        // Its CommonJS entry cannot be bundled.
        jsonc: resolve('jsonc-parser/lib/esm/main.js'),
        [MCP_SDK.file]: MCP_SDK.entry,
      },
      outdir: 'dist/lib',
      plugins: [standIns],
    }),
    // A scaffolded site gets a copy, so that it builds where Concorde is not installed.
    bundle({
      entryPoints: ['lib/spec/docsite/program/main.ts'],
      outfile: PAGE_WRITER,
      format: 'esm',
      banner: { js: PAGE_WRITER_BANNER },
    }),
  ])
  writeFileSync(`${PAGE_WRITER}.br`, compress(readFileSync(PAGE_WRITER)))
  rmSync(PAGE_WRITER)
  writeFileSync(JQ_WASM, compress(readFileSync(resolve('jq-wasm/jq.wasm'))))
  return Object.assign({}, ...outputs)
}

export const sharedPackages: Plugin = {
  name: 'shared-packages',
  setup({ onResolve }) {
    onResolve({ filter: /^[\w@]/ }, ({ path }) => {
      const file = path.startsWith(MCP_SDK.prefix) ? MCP_SDK.file : SHARED_PACKAGES[path]
      return file === undefined
        ? undefined
        : { path: storedName(`../lib/${file}.cjs`), external: true }
    })
  },
}

/** markdown-it would set both up at each start. Few readings hold an entity, and we never linkify. */
const STAND_INS: Record<string, string> = {
  entities: `module.exports = new Proxy({}, { get: (_, name) => require('${storedName('../lib/entities.cjs')}')[name] })`,
  'linkify-it': 'module.exports = class {}',
}

const standIns: Plugin = {
  name: 'stand-ins',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\w/, namespace: 'file' }, ({ path }) =>
      path in STAND_INS ? { path, namespace: 'stand-in' } : undefined,
    )
    onResolve({ filter: /./, namespace: 'stand-in' }, ({ path }) => ({ path, external: true }))
    onLoad({ filter: /./, namespace: 'stand-in' }, ({ path }) => ({ contents: STAND_INS[path] }))
  },
}
