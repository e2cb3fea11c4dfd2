/** `npm run build`. With `--frozen` it fails instead of refreshing a tracked, generated text. */

import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { COMMAND_TABLE } from '../../base/installation/installation.ts'
import { bytecodePath } from '../../cli/bundle.ts'
import { compileBytecode, isPrecompiled } from '../bytecode.ts'
import { listBackends } from './backends.ts'
import { writeCommandTypes } from './command-types.ts'
import { compressBundles, storedName } from './compression.ts'
import { buildExecutables, loadDeclarations } from './executables.ts'
import { buildLibraries } from './libraries.ts'
import { packageManifest } from './manifest.ts'
import { refreshManualSources, writeRoff } from './manual.ts'
import { writeNotices } from './notices.ts'
import { operationTable } from './operations.ts'
import { ownProtocolBinding } from './own-specs.ts'
import { protocolManifest } from './protocol.ts'
import { checksChapter } from './protocol-checks.ts'
import { compileSchemas } from './schemas.ts'
import { commandTableOf } from './table.ts'

const { version } = JSON.parse(readFileSync('package.json', 'utf8'))
for (const folder of ['bin', 'lib', 'man', 'schemas']) {
  rmSync(`dist/${folder}`, { recursive: true, force: true })
}

await compileSchemas()
const libraries = await buildLibraries()
compressBundles(Object.keys(libraries))
refresh(await listBackends())
let declarations = await loadDeclarations()
// Some declarations offer the Operations as choices.
if (refresh(operationTable(declarations))) declarations = await loadDeclarations()
writeCommandTypes(declarations)
const executables = await buildExecutables(declarations)
const outputs = { ...libraries, ...executables }
for (const bundle of [
  ...Object.keys(libraries).map(storedName),
  ...Object.keys(executables),
].filter(isPrecompiled)) {
  writeFileSync(bytecodePath(bundle), compileBytecode(bundle))
}
compressBundles(Object.keys(executables))
writeNotices(outputs)

refresh(await checksChapter())
refresh({ ...refreshManualSources(declarations), ...protocolManifest(), ...ownProtocolBinding() })
writeRoff(version)
refresh(packageManifest(declarations))
writeFileSync(COMMAND_TABLE, JSON.stringify(await commandTableOf(version, declarations, outputs)))

/** Tells whether any file had to be written. */
function refresh(texts: Record<string, string>): boolean {
  const stale = Object.entries(texts).filter(([file, text]) => readFileSync(file, 'utf8') !== text)
  for (const [file, text] of stale) {
    if (process.argv.includes('--frozen')) {
      throw new Error(`${file} is out of date. Run "npm run build" and commit the change.`)
    }
    writeFileSync(file, text)
  }
  return stale.length > 0
}
