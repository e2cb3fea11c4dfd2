import { readdirSync, readFileSync } from 'node:fs'
import { bundlePath, DISPATCHER, executableName } from '../../base/installation/installation.ts'
import { prettyJson } from '../../base/json/json.ts'
import type { Declaration } from '../../cli/declaration.ts'

/** package.json, with an entry for each executable and each man page, which npm then links. */
export function packageManifest(declarations: Declaration[]): Record<string, string> {
  const manifest = JSON.parse(readFileSync('package.json', 'utf8'))
  const executables = declarations.map(({ name }) => [executableName(name), bundlePath(name)])
  const bin = { concorde: DISPATCHER, ...Object.fromEntries(executables) }
  const man = readdirSync('dist/man').map((page) => `dist/man/${page}`)
  return { 'package.json': prettyJson({ ...manifest, bin, man }) }
}
