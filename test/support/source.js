import { join } from 'node:path'
import { buildSync } from 'esbuild'
import { CHECKOUT } from './concorde.js'

/** The exports of a source file, for the few facts that no executable shows. */
export function importTypeScript(path) {
  const [{ text }] = buildSync({
    entryPoints: [join(CHECKOUT, path)],
    bundle: true,
    platform: 'node',
    format: 'esm',
    mainFields: ['module', 'main'],
    write: false,
  }).outputFiles
  return import(`data:text/javascript;base64,${Buffer.from(text).toString('base64')}`)
}
