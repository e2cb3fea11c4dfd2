import { readdirSync, readFileSync } from 'node:fs'
import type { ProtocolManifest } from '#schemas/protocol-manifest'
import { digest } from '../../base/files/digest.ts'
import { sortedByBytes } from '../../base/files/paths.ts'
import { prettyJson } from '../../base/json/json.ts'
import { decodeText } from '../../base/text/text.ts'

const MANIFEST = 'protocol/manifest.json'

/** The Protocol's manifest, with the digest that each of its files has now. */
export function protocolManifest(): Record<string, string> {
  const { version }: ProtocolManifest = JSON.parse(readFileSync(MANIFEST, 'utf8'))
  const paths = readdirSync('protocol', { recursive: true, encoding: 'utf8' })
  const files = sortedByBytes(paths)
    .filter((path) => /\.(?:md|json)$/.test(path) && path !== 'manifest.json')
    .map((path) => ({ path, digest: digest(decodeText(readFileSync(`protocol/${path}`), path)) }))
  return { [MANIFEST]: prettyJson({ version, files }) }
}
