import { join } from 'node:path'
import { buildSync } from 'esbuild'
import { CHECKOUT } from './concorde.js'

/** For the CommonJS libraries in a bundle. */
const REQUIRE = `import { createRequire as requireAt } from 'node:module'
const require = requireAt(${JSON.stringify(CHECKOUT)})`

/** The exports of a source file, for the few facts that no executable shows. */
export function importTypeScript(path) {
  const [{ text }] = buildSync({
    entryPoints: [join(CHECKOUT, path)],
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'esm',
    mainFields: ['module', 'main'],
    loader: { '.md': 'text' },
    define: { __dirname: JSON.stringify(join(CHECKOUT, 'dist/bin')) },
    banner: { js: REQUIRE },
    write: false,
  }).outputFiles
  return import(`data:text/javascript;base64,${Buffer.from(text).toString('base64')}`)
}
