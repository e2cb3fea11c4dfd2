import { createRequire } from 'node:module'
import { dirname, resolve } from 'node:path'
import { Script } from 'node:vm'
import { unlessUnreadable } from '../base/files/files.ts'
import { readStoredFile, unlessDamaged } from '../base/files/stored.ts'
import { damagedInstallation } from '../base/installation/installation.ts'
import { shareInProcess } from '../base/memory/shared.ts'

const loadBuiltIn = createRequire('/')
const loaded = shareInProcess('bundles', () => new Map<string, unknown>())

/** Beside a bundle: its bytecode, which spares parsing it. V8 ignores what another version made. */
export function bytecodePath(bundle: string): string {
  return bundle.replace(/\.cjs(?:\.br)?$/, '.bytecode')
}

export function compileBundle(file: string, cachedData?: Buffer): Script {
  const source = readStoredBundle(file)?.toString().replace(/^#!/, '//')
  if (!source) throw damagedInstallation(file)
  const wrapped = `(function (module, exports, require, __dirname) {${source}\n})`
  try {
    return new Script(wrapped, { filename: file, cachedData })
  } catch {
    throw damagedInstallation(file)
  }
}

/** `require` for our own bundles. Node 20's has no way to use bytecode. */
export function loadBundle(file: string): unknown {
  if (!loaded.has(file)) loaded.set(file, evaluateBundle(file))
  return loaded.get(file)
}

/** Loads the file as it is now, also if an earlier version of it was loaded. */
export function evaluateBundle(file: string): unknown {
  const bytecode = readStoredBundle(bytecodePath(file))
  const folder = dirname(file)
  const module = { exports: {} }
  const load = (id: string) =>
    id.startsWith('.') ? loadBundle(resolve(folder, id)) : loadBuiltIn(id)
  compileBundle(file, bytecode).runInThisContext()(module, module.exports, load, folder)
  return module.exports
}

/** What the bundle exports, if this process has loaded it. */
export function findLoadedBundle(file: string): unknown {
  return loaded.get(file)
}

function readStoredBundle(file: string): Buffer | undefined {
  const bytes = unlessDamaged(() => readStoredFile(file, 'not_installed'))
  if (!bytes || !file.endsWith('.br')) return bytes
  const { brotliDecompressSync }: typeof import('node:zlib') = loadBuiltIn('node:zlib')
  return unlessUnreadable(() => brotliDecompressSync(bytes))
}
