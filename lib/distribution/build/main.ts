/** `npm run build`. With `--frozen` it fails instead of refreshing a tracked, generated text. */
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { COMMAND_TABLE } from '../../base/installation.ts'
import { prettyJson } from '../../base/json.ts'
import { buildBundles } from './bundles.ts'
import { PRECOMPILED, writeBytecode } from './bytecode.ts'
import { buildPageWriter } from './docsite.ts'
import { manualSources, writeRoff } from './manual.ts'
import { ownProtocolBinding } from './own-specs.ts'
import { protocolManifest } from './protocol.ts'
import { checksChapter } from './protocol-checks.ts'
import { compileSchemas } from './schemas.ts'
import { commandTableOf, loadDeclarations, packageManifest } from './table.ts'

const { version } = JSON.parse(readFileSync('package.json', 'utf8'))
for (const folder of ['bin', 'lib', 'man', 'schemas']) {
  rmSync(`dist/${folder}`, { recursive: true, force: true })
}

await compileSchemas()
const needsOfBundle = await buildBundles()
await buildPageWriter()
PRECOMPILED.forEach(writeBytecode)
const declarations = loadDeclarations()
refresh(await checksChapter())
refresh({
  ...manualSources(declarations),
  ...protocolManifest(),
  ...ownProtocolBinding(),
  ...packageManifest(declarations),
})
writeRoff(version)
writeFileSync(COMMAND_TABLE, prettyJson(commandTableOf(version, declarations, needsOfBundle)))

function refresh(texts: Record<string, string>): void {
  for (const [file, text] of Object.entries(texts)) {
    if (readFileSync(file, 'utf8') === text) continue
    if (process.argv.includes('--frozen')) {
      throw new Error(`${file} is out of date. Run "npm run build" and commit the change.`)
    }
    writeFileSync(file, text)
  }
}
