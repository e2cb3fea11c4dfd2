import { dirname, resolve } from 'node:path'
import { Script } from 'node:vm'
import { readStoredFile, unlessDamaged } from '../base/files/stored.ts'
import { damagedInstallation } from '../base/installation/installation.ts'
import { shareInProcess } from '../base/memory/shared.ts'

const loaded = shareInProcess('bundles', () => new Map<string, unknown>())

/** Beside a bundle: its bytecode, which spares parsing it. V8 ignores what another version made. */
export function bytecodePath(bundle: string): string {
  return bundle.replace(/\.cjs$/, '.bytecode')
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
  if (!loaded.has(file)) {
    const bytecode = readStoredBundle(bytecodePath(file))
    const folder = dirname(file)
    const module = { exports: {} }
    const load = (id: string) =>
      id.startsWith('.') ? loadBundle(resolve(folder, id)) : require(id)
    compileBundle(file, bytecode).runInThisContext()(module, module.exports, load, folder)
    loaded.set(file, module.exports)
  }
  return loaded.get(file)
}

/** What the bundle exports, if this process has loaded it. */
export function findLoadedBundle(file: string): unknown {
  return loaded.get(file)
}

function readStoredBundle(file: string): Buffer | undefined {
  return unlessDamaged(() => readStoredFile(file, 'not_installed'))
}
