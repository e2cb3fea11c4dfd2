import { readFileSync } from 'node:fs'
import { digest } from '../../base/files/digest.ts'
import { prettyJson } from '../../base/json/json.ts'
import { CONFIG } from '../../base/project/file-names.ts'

/**
 * Binds our own Specs to the Protocol. Its text is in protocol/, so the manifest lists no copied file,
 * and the binding changes only with the version.
 */
export function ownProtocolBinding(): Record<string, string> {
  const { version } = JSON.parse(readFileSync('protocol/manifest.json', 'utf8'))
  const config = JSON.parse(readFileSync(CONFIG, 'utf8'))
  const manifest = prettyJson({ version })
  return {
    '.concorde/protocol/manifest.json': manifest,
    [CONFIG]: prettyJson({ ...config, protocol: { version, digest: digest(manifest) } }),
  }
}
