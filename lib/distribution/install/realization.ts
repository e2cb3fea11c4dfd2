import { join } from 'node:path'
import configShape from '#schemas/config'
import metadataShape from '#schemas/metadata'
import registryShape from '#schemas/registry'
import { readIfPresent } from '../../base/files/files.ts'
import { pathProblem } from '../../base/files/paths.ts'
import { withValue } from '../../base/json/edit.ts'
import { jsonOrUndefined } from '../../base/json/json.ts'
import type { Shape } from '../../base/json/shape.ts'
import { CONFIG, DEFAULT_REGISTRY } from '../../base/project/file-names.ts'
import type { PlannedChanges } from './changes.ts'

const TITLE = 'Concorde installation'

/** The installer's only change to the Specs: it updates the entries that bind its own files. */
export function updateInstallerRealization(
  changes: PlannedChanges,
  added: string[],
  isRemoved: (entry: string) => boolean,
): void {
  const found = findRealization(changes.project.root)
  if (!found) return
  const { path, text, index, entries } = found
  const kept = entries.filter((entry) => !isRemoved(entry))
  const fresh = added.filter((entry) => !entries.includes(entry))
  if (kept.length === entries.length && fresh.length === 0) return
  changes.editUserFile(
    path,
    withValue(text, ['defines', index, 'entries'], [...kept, ...fresh].sort()),
  )
}

/** Each Module's entry document. Specs that cannot be read are left for spec-validation to report. */
export function listEntryDocuments(root: string): string[] {
  const config = readIfValid(root, CONFIG, configShape)
  const registry = readIfValid(root, config?.value.registry ?? DEFAULT_REGISTRY, registryShape)
  return registry?.value.modules.map(({ entry }) => entry) ?? []
}

function findRealization(root: string) {
  for (const entry of listEntryDocuments(root)) {
    const metadata = readIfValid(root, `${entry}.json`, metadataShape)
    for (const [index, { title, entries = [] }] of metadata?.value.defines?.entries() ?? []) {
      if (metadata && title === TITLE) return { ...metadata, index, entries }
    }
  }
  return undefined
}

function readIfValid<Value>(root: string, path: string, shape: Shape<Value>) {
  const text = pathProblem(path) ? '' : `${readIfPresent(join(root, path)) ?? ''}`
  const value = jsonOrUndefined(text.trim())
  return shape(value) ? { path, text, value } : undefined
}
