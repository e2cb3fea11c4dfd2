import { isDeepStrictEqual } from 'node:util'
import type { ModuleBlock } from '#schemas/metadata'
import type { Registry, RegistryRecord } from '#schemas/registry'
import type { Specs } from './load/model.ts'

export function registryRecord(id: string, entry: string, block: ModuleBlock): RegistryRecord {
  const { title, owns, contains, uses, includes, participates, glossary, formerly } = block
  return { id, title, entry, owns, contains, uses, includes, participates, glossary, formerly }
}

interface StaleRecord {
  id: string
  index: number
  /** The fields that differ from the Module's block. */
  fields: string[]
}

/** The registry with each readable Module's record refreshed, and what that changed. */
export function refreshRegistry({ registry, modules }: Specs) {
  const stale: StaleRecord[] = []
  const records = registry.value.modules.map((record, index) => {
    const block = modules.get(record.id)?.block
    if (!block) return record
    const mirror = registryRecord(record.id, record.entry, block)
    const keys = Object.keys(mirror) as (keyof RegistryRecord)[]
    const fields = keys.filter((key) => !isSame(mirror[key], record[key]))
    if (fields.length > 0) stale.push({ id: record.id, index, fields })
    return mirror
  })
  const mirrored: Registry = { ...registry.value, modules: records }
  return { mirrored, stale }
}

/** Comparing the text is several times faster, and the keys are nearly always in the same order. */
function isSame(left: unknown, right: unknown): boolean {
  return JSON.stringify(left) === JSON.stringify(right) || isDeepStrictEqual(left, right)
}
