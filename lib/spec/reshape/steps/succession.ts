/** What `rename`, `merge` and `remove` share: one Module's ids, documents and relations pass to another. */
import { Refusal } from '../../../base/errors/refusal.ts'
import { foldersAbove, withoutSlash } from '../../../base/files/paths.ts'
import { shortName } from '../../edit/identity.ts'
import { filesOf, type SpecModule } from '../../load/model.ts'
import { renameId } from '../../queries/successors.ts'
import { readingOf } from '../../reading/reading.ts'
import type { Draft } from '../draft/draft.ts'
import type { Renaming } from '../references/renaming.ts'

/** Renames the Module `from`, and each id that is named for it. A concept is the whole project's, so its id stays. */
export async function renameIds(draft: Draft, renaming: Renaming, from: string, to: string) {
  const index = await draft.index()
  const given = new Set([to, ...renaming.ids.values()])
  const isTaken = (id: string) => index.node(id) !== undefined || given.has(id)
  renaming.ids.set(from, to)
  for (const { id, kind, owner } of index.nodes) {
    if (owner !== from || kind === 'module' || kind === 'concept' || renaming.ids.has(id)) continue
    const renamed = renameId(id, from, to, isTaken)
    if (renamed !== id) renaming.ids.set(id, renamed)
    given.add(renamed)
  }
  for (const module of draft.specs.modules.values())
    renameAnchors(draft, renaming, module, from, to)
}

/** `#uses-tax` follows `module.tax`. */
function renameAnchors(
  draft: Draft,
  renaming: Renaming,
  { block, entry }: SpecModule,
  from: string,
  to: string,
) {
  for (const kind of ['uses', 'contains'] as const) {
    const [old, wanted] = [from, to].map((id) => `${kind}-${shortName(id)}`) as [string, string]
    const meaning = block[kind].find(({ target }) => target === from)?.meaning ?? ''
    const document = draft.specs.documents.get(meaning.replace(/#.*/s, '') || entry.path)
    if (!document || !meaning.endsWith(`#${old}`)) continue
    if (readingOf(draft.specs, document).anchors.some(({ id }) => id === wanted)) continue
    const { path } = document
    renaming.moveAnchor({ path, fragment: old }, { path, fragment: wanted })
  }
}

/** Whether the folder will be gone once these documents have left it. */
export async function holdsOnly(
  { tree }: Draft,
  folder: string,
  documents: string[],
): Promise<boolean> {
  const leaving = new Set(documents.flatMap((path) => filesOf({ path })))
  return (await tree.listing()).files.every((path) => !path.startsWith(folder) || leaving.has(path))
}

export async function requireFreePaths(draft: Draft, documents: string[]): Promise<void> {
  const files = documents.flatMap((path) => filesOf({ path }))
  const isInTheWay = (folder: string) => !['folder', 'missing'].includes(draft.tree.kind(folder))
  const obstacle =
    files.flatMap(foldersAbove).find(isInTheWay) ?? files.find((it) => !draft.isFree(it))
  if (obstacle !== undefined) {
    throw new Refusal({
      code: 'path_in_use',
      detail: 'this is in the way of a document that has to move',
      remedy: 'Move it away, or choose another id.',
      location: { path: withoutSlash(obstacle) },
    })
  }
  const [ignored] = await draft.tree.ignored(files)
  if (ignored === undefined) return
  throw new Refusal({
    code: 'path_ignored',
    detail: `Git ignores ${ignored}, where a document would go, so it could not be committed`,
    remedy: `Choose another id, or add to .gitignore: !/${foldersAbove(ignored)[0] ?? ignored}`,
  })
}
