import type { Registry } from '#schemas/registry'
import { withoutDotSlash } from '../../../base/files/paths.ts'
import { refreshRegistry } from '../../registry.ts'
import type { Draft } from '../draft/draft.ts'

/** Changes or, with null, removes the record by which a Module is found. */
export function moveRecord(
  draft: Draft,
  id: string,
  to: { id: string; entry: string } | null,
): void {
  draft.edits.editJson<Registry>(draft.specs.registry.path, (registry) => {
    registry.modules = registry.modules.flatMap((record) => {
      if (record.id !== id) return record
      const isInPlace = withoutDotSlash(record.entry) === to?.entry
      return to ? { ...record, ...to, ...(isInPlace && { entry: record.entry }) } : []
    })
  })
}

/** Lists former ids at their heir, so that tasks, Issues and the gate can follow them. */
export function recordFormerIds(draft: Draft, heir: string, ids: string[]): void {
  draft.editBlock(heir, (block) => {
    block.formerly = [...new Set([...(block.formerly ?? []), ...ids])]
  })
}

/** An id that is in use again is nobody's former id. */
export function releaseFormerId(draft: Draft, id: string): void {
  for (const module of draft.specs.modules.values()) {
    if (!module.block.formerly?.includes(id)) continue
    draft.editBlock(module.id, (block) => {
      const others = block.formerly?.filter((each) => each !== id)
      block.formerly = others?.length ? others : undefined
    })
  }
}

/** Refreshes the copied fields of the Modules whose metadata has changed. */
export async function refreshRecords(draft: Draft): Promise<void> {
  const { specs, edits } = draft
  const { mirrored, stale } = refreshRegistry(specs)
  edits.editJson<Registry>(specs.registry.path, ({ modules }) => {
    for (const { id, index } of stale) {
      if (edits.contents.has(draft.module(id).entry.metadata.path))
        modules[index] = mirrored.modules[index] as Registry['modules'][number]
    }
  })
  await draft.reload()
}
