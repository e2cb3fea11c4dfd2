import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { type BuildOptions, build, type Metafile } from 'esbuild'
import { digestOfFile, digestOfValue } from '../../base/files/digest.ts'
import { isFile } from '../../base/files/files.ts'
import { evaluateBundle } from '../../cli/bundle.ts'

/** CommonJS starts several milliseconds sooner than a module, and loads without a promise. */
const COMMON: BuildOptions = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  mainFields: ['module', 'main'],
  outExtension: { '.js': '.cjs' },
  loader: { '.md': 'text', '.css': 'text' },
  minify: true,
  lineLimit: 200,
  logLevel: 'warning',
}

/** Lets one build tell what another one left in the index. */
const SOURCES_DIGEST = digestOfValue(
  ['bin', 'lib', 'schemas']
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((it) => `${folder}/${it}`))
    .concat('package-lock.json')
    .filter(isFile)
    .sort()
    .map((file) => [file, digestOfFile(file)]),
)

/** Each file that was written, with what went into it and what it loads. */
export type Outputs = Metafile['outputs']

export async function bundle(options: BuildOptions): Promise<Outputs> {
  const supported = { 'dynamic-import': options.format === 'esm' }
  const define = {
    BUILD_ID: options.format === 'esm' ? 'undefined' : JSON.stringify(SOURCES_DIGEST),
  }
  const { metafile } = await build({ ...COMMON, supported, define, ...options, metafile: true })
  for (const file of Object.keys(metafile.outputs)) escapeBeyondAscii(file)
  return metafile.outputs
}

/** esbuild does this for all but regular expressions, and one such character makes a bundle load slowly. */
function escapeBeyondAscii(file: string): void {
  const escapeUnit = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`
  writeFileSync(file, readFileSync(file, 'utf8').replace(/[\u0080-\uffff]/g, escapeUnit))
}

export function requireBuilt<Exports>(file: string): Exports {
  return evaluateBundle(resolve(file)) as Exports
}
