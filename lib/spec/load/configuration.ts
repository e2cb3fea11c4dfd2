import configShape, { type Config } from '#schemas/config'
import installedFilesShape from '#schemas/installed-files'
import manifestShape from '#schemas/protocol-manifest'
import registryShape, { type Registry } from '#schemas/registry'
import type { ErrorCode } from '../../base/errors/codes.ts'
import { digest } from '../../base/files/digest.ts'
import { PATH_REMEDY, pathProblem } from '../../base/files/paths.ts'
import { isObject, type JsonFile, parseJson, prettyJson } from '../../base/json/json.ts'
import { parseShaped, requireShape } from '../../base/json/shape.ts'
import { RECEIPT } from '../../base/parts.ts'
import { CONFIG, DEFAULT_REGISTRY } from '../../base/project/file-names.ts'
import { repairRemedy } from '../../base/text/repair-remedy.ts'
import { decodeText } from '../../base/text/text.ts'
import { simplifyRegistryPaths } from './plain-paths.ts'
import type { Tree } from './tree.ts'

export const PROFILE = 19

const READABLE_PROFILES = [18, PROFILE]
const PROTOCOL_MAJOR = '13'
const PROTOCOL_FOLDER = '.concorde/protocol/'
const MANIFEST = `${PROTOCOL_FOLDER}manifest.json`
const RESTORE_PROTOCOL = `Restore the Protocol copy with: git checkout -- ${PROTOCOL_FOLDER}`

export interface Configuration {
  config: Config
  registry: JsonFile<Registry>
}

/** Reads the configuration that is needed to find any Spec. A fault here is thrown, not collected. */
export async function loadConfiguration(tree: Tree): Promise<Configuration> {
  await tree.prefetch([CONFIG, MANIFEST, RECEIPT, DEFAULT_REGISTRY])
  const config = readConfig(tree)
  checkProtocolBinding(tree, config)

  const path = config.value.registry ?? DEFAULT_REGISTRY
  const problem = pathProblem(path)
  if (problem) {
    throw config.refusal(
      'invalid_config',
      ['registry'],
      `the path "${path}" ${problem}`,
      PATH_REMEDY,
    )
  }
  await tree.prefetch([path])
  const bytes = tree.require(path, { code: 'invalid_registry', remedy: 'Restore it from Git.' })
  const registry = parseShaped(bytes, path, registryShape, 'invalid_registry')
  simplifyRegistryPaths(registry.value)
  return { config: config.value, registry }
}

function readConfig(tree: Tree): JsonFile<Config> {
  const remedy =
    'Write the first Specs with: concorde setup. To write nothing else: concorde init --apply --discover'
  const bytes = tree.require(CONFIG, { code: 'not_initialized', remedy })
  const file = parseJson(decodeText(bytes, CONFIG), CONFIG, 'invalid_config')
  // Another profile may have other keys, so its number is the fault to report.
  const profile = isObject(file.value) ? file.value.profile_version : undefined
  if (typeof profile === 'number' && !READABLE_PROFILES.includes(profile)) {
    throw file.refusal(
      'unsupported_profile',
      ['profile_version'],
      `this Concorde reads the profiles ${READABLE_PROFILES.join(' and ')}, not ${profile}`,
      'Use the Concorde release that wrote this project.',
    )
  }
  return requireShape(file, configShape, 'invalid_config')
}

/** The binding that a configuration needs for the project's copy of the Protocol. */
export async function readProtocolBinding(
  tree: Tree,
  missing: { code: ErrorCode; remedy: string },
) {
  const { version, digests } = readManifest(tree, missing)
  return { version, digest: digests[0] }
}

/**
 * The first digest is of the manifest in our own layout, so that a formatter does not change it. The
 * digest of its exact text is also accepted, because the Python implementation uses another layout.
 */
function readManifest(tree: Tree, missing: { code: ErrorCode; remedy: string }) {
  const text = decodeText(tree.require(MANIFEST, missing), MANIFEST)
  const json = parseJson(text, MANIFEST, 'protocol_mismatch')
  const { value } = requireShape(json, manifestShape, 'protocol_mismatch')
  return { version: value.version, digests: [digest(prettyJson(value)), digest(text)] as const }
}

function checkProtocolBinding(tree: Tree, config: JsonFile<Config>): void {
  const code = 'protocol_mismatch'
  const bound = config.value.protocol
  if (bound.version.split('.')[0] !== PROTOCOL_MAJOR) {
    const detail = `this Concorde reads Spec Protocol ${PROTOCOL_MAJOR}, not ${bound.version}`
    const remedy = 'Use the Concorde release that wrote this project.'
    throw config.refusal(code, ['protocol', 'version'], detail, remedy)
  }
  const { version, digests } = readManifest(tree, {
    code,
    remedy: `${RESTORE_PROTOCOL}, or: concorde install`,
  })
  if (version === bound.version && digests.includes(bound.digest)) return
  const copy = { version, digest: digests[0] }
  const detail = `the binding names another Protocol than the copy in ${PROTOCOL_FOLDER}`
  const remedy = `${RESTORE_PROTOCOL}, or bind it with: "protocol": ${JSON.stringify(copy)}`
  throw config.refusal(code, ['protocol'], detail, remedy)
}

/** The files that the installer wrote or amended. `owned` leaves out the amended ones. */
export function installedFiles(tree: Tree): { all: string[]; owned: string[] } {
  if (tree.kind(RECEIPT) === 'missing') return { all: [], owned: [] }
  const bytes = tree.require(RECEIPT, { code: 'invalid_receipt', remedy: repairRemedy(RECEIPT) })
  const json = parseJson(decodeText(bytes, RECEIPT), RECEIPT, 'invalid_receipt')
  const receipt = requireShape(json, installedFilesShape, 'invalid_receipt')
  const { files = [], amended = [] } = receipt.value
  return { all: files, owned: files.filter((path) => !amended.includes(path)) }
}
