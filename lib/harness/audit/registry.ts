/** No grant makes the registry writable, but it must change whenever a Module's metadata does. */
import configShape from '#schemas/config'
import metadataShape from '#schemas/metadata'
import registryShape, { type RegistryRecord } from '#schemas/registry'
import { canonicalJson } from '../../base/files/digest.ts'
import { jsonOrUndefined } from '../../base/json/json.ts'
import { CONFIG, DEFAULT_REGISTRY } from '../../base/project/file-names.ts'

type Read = (path: string) => Promise<Buffer | undefined>

export interface RegistryChange {
  before: Read
  after: Read
  isWritable(path: string): boolean
  isApproved(path: string): boolean
}

export async function readRegistryPath(read: Read): Promise<string> {
  const config = await readJson(read, CONFIG)
  return (configShape(config) && config.registry) || DEFAULT_REGISTRY
}

/**
 * Whether every changed registry record is only a copy of metadata that the change was allowed to
 * edit.
 */
export async function onlyCopiesMetadata(path: string, change: RegistryChange): Promise<boolean> {
  const { isWritable, isApproved } = change
  const [before, after] = await Promise.all([
    readJson(change.before, path),
    readJson(change.after, path),
  ])
  if (!registryShape(before) || !registryShape(after)) return false
  const byId = (records: RegistryRecord[]) => new Map(records.map((record) => [record.id, record]))
  const [old, current] = [byId(before.modules), byId(after.modules)]
  if (current.size < after.modules.length) return false

  for (const id of new Set([...old.keys(), ...current.keys()])) {
    const [was, is] = [old.get(id), current.get(id)]
    if (canonicalJson(was ?? null) === canonicalJson(is ?? null)) continue
    // Adding, moving or removing a Module needs approval. A grant to edit its documents is not
    // enough.
    const isPermitted =
      was?.entry === is?.entry
        ? isWritable(`${is?.entry}.json`) || isApproved(`${is?.entry}.json`)
        : [was, is].every((record) => !record || isApproved(`${record.entry}.json`))
    if (!isPermitted || (is && !(await matchesMetadata(is, change.after)))) return false
  }
  return true
}

async function matchesMetadata(
  { id, entry, ...block }: RegistryRecord,
  read: Read,
): Promise<boolean> {
  const metadata = await readJson(read, `${entry}.json`)
  if (!metadataShape(metadata) || metadata.document.owner !== id) return false
  // The registry has no copy of the rules on imports.
  const copied = metadata.module && { ...metadata.module, exposes: undefined, forbids: undefined }
  return canonicalJson(copied ?? null) === canonicalJson(block)
}

async function readJson(read: Read, path: string): Promise<unknown> {
  return jsonOrUndefined(new TextDecoder().decode(await read(path)))
}
