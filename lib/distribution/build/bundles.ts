import { chmodSync, readdirSync } from 'node:fs'
import { createRequire } from 'node:module'
import { posix } from 'node:path'
import { type BuildOptions, build, type Plugin } from 'esbuild'

/** Large packages are bundled once, beside the executables, and loaded where they are imported. */
const SHARED_PACKAGES: Record<string, string> = {
  ajv: 'ajv',
  'jq-wasm/inline': 'jq',
  'markdown-it': 'markdown-it',
  'zx/core': 'zx',
}

/** The MCP SDK has many entry points. One file of ours gathers what we use of them into one chunk. */
const MCP_SDK = { prefix: '@modelcontextprotocol/sdk/', file: 'mcp', entry: 'lib/cli/mcp/sdk.ts' }

/** Programs that run inside a sandbox, not as commands. */
const INNER_PROGRAMS: Record<string, string> = {
  'claude-hook': 'lib/harness/backends/claude/hook.ts',
  'session-hook': 'lib/coordination/sessions/boundary/hook.ts',
  'session-gate': 'lib/coordination/sessions/boundary/gate.ts',
}

/** CommonJS starts several milliseconds sooner than a module, and loads without a promise. */
const COMMON: BuildOptions = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  mainFields: ['module', 'main'],
  outExtension: { '.js': '.cjs' },
  loader: { '.md': 'text', '.css': 'text' },
  supported: { 'dynamic-import': false },
  minify: true,
  lineLimit: 200,
  logLevel: 'warning',
}

const RUN_WHEN_CALLED =
  'if (require.main === module) module.exports.default.main(process.argv.slice(2))'

/** Builds dist/bin and dist/lib. Gives, for each executable, the shared files that it loads. */
export async function buildBundles(): Promise<Map<string, string[]>> {
  // The CommonJS entry, where there is one: only its `default` survives being required.
  const { resolve } = createRequire(import.meta.url)
  const shared = Object.entries(SHARED_PACKAGES).map(([name, file]) => [file, resolve(name)])
  const [{ metafile }] = await Promise.all([
    build({
      ...COMMON,
      entryPoints: readdirSync('bin').map((file) => `bin/${file}`),
      outdir: 'dist/bin',
      banner: { js: '#!/usr/bin/env node' },
      footer: { js: RUN_WHEN_CALLED },
      plugins: [sharedPackages],
      metafile: true,
    }),
    build({
      ...COMMON,
      entryPoints: {
        ...Object.fromEntries(shared),
        [MCP_SDK.file]: MCP_SDK.entry,
        ...INNER_PROGRAMS,
      },
      outdir: 'dist/lib',
      plugins: [standIns],
    }),
    // pi loads only a module as an extension.
    build({
      ...COMMON,
      format: 'esm',
      outExtension: { '.js': '.mjs' },
      entryPoints: { 'pi-extension': 'lib/harness/backends/pi/extension/main.ts' },
      outdir: 'dist/lib',
    }),
  ])
  const needs = new Map<string, string[]>()
  for (const [bundle, { imports }] of Object.entries(metafile.outputs)) {
    chmodSync(bundle, 0o755)
    const loaded = imports.map(({ path }) => path).filter((path) => path.startsWith('../'))
    needs.set(
      bundle,
      loaded.map((path) => posix.join('dist/bin', path)),
    )
  }
  return needs
}

const sharedPackages: Plugin = {
  name: 'shared-packages',
  setup({ onResolve }) {
    onResolve({ filter: /^[\w@]/ }, ({ path }) => {
      const file = path.startsWith(MCP_SDK.prefix) ? MCP_SDK.file : SHARED_PACKAGES[path]
      return file === undefined ? undefined : { path: `../lib/${file}.cjs`, external: true }
    })
  },
}

/** markdown-it would set both up at each start. Few readings hold an entity, and we never linkify. */
const STAND_INS: Record<string, string> = {
  entities: "module.exports = new Proxy({}, { get: (_, name) => require('entities')[name] })",
  'linkify-it': 'module.exports = class {}',
}

const standIns: Plugin = {
  name: 'stand-ins',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\w/, namespace: 'file' }, ({ path, resolveDir }) =>
      path in STAND_INS ? { path, namespace: 'stand-in', pluginData: resolveDir } : undefined,
    )
    onLoad({ filter: /./, namespace: 'stand-in' }, ({ path, pluginData }) => ({
      contents: STAND_INS[path],
      resolveDir: pluginData,
    }))
  },
}
