import { Refusal } from '../../base/errors/refusal.ts'
import { foldersAbove, parentOf, withoutSlash } from '../../base/files/paths.ts'
import { listed, singleSpaced } from '../../base/text/text.ts'
import { filesOf, type SpecModule, type Specs } from '../load/model.ts'
import type { Tree } from '../load/tree.ts'
import { isId, normalizedTitle } from '../nodes.ts'
import type { SpecIndex } from '../validation/model/spec-index.ts'

/** What a new Module is called, and where its entry goes. */
export interface ModuleIdentity {
  id: string
  title: string
  entry: string
  documentId: string
  realizationId: string
}

const OTHER_KIND = /^(?:req|scenario|contract|concept|realization|document)\./
/** The id becomes a folder name, which file systems limit to 255 bytes. */
export const MAX_ID_LENGTH = 200

export async function checkIdentity(
  specIndex: SpecIndex,
  { id, title }: { id: string; title: string },
): Promise<ModuleIdentity> {
  const name = shortName(id)
  const identity = {
    id,
    title: singleSpaced(title),
    entry: `${specsFolderOf(specIndex.specs)}${name}/module.md`,
    documentId: `document.${name}.module`,
    realizationId: `realization.${name}.files`,
  }
  checkIds(specIndex, id, [identity.documentId, identity.realizationId])
  checkTitle(specIndex, identity.title)
  await checkEntryPath(specIndex.specs.tree, identity.entry)
  return identity
}

/** `specs/`, unless the project keeps its Specs in another folder of such a name. */
export function specsFolderOf({ registry }: Specs): string {
  const [folder] =
    /^(?:[^/]+\/)*?[\w.-]*specs[\w.-]*\//.exec(registry.value.modules[0]?.entry ?? '') ?? []
  return folder ?? 'specs/'
}

export function requireSingleRoot({ modules }: Specs): SpecModule {
  const roots = [...modules.values()].filter(({ parent }) => parent === undefined)
  if (roots[0] && roots.length === 1) return roots[0]
  throw new Refusal({
    code: 'parent_needed',
    detail: `the project has no single root Module; its roots are: ${listed(roots.map(({ id }) => id)) || 'none'}`,
    remedy: 'Name the parent with: --parent ID',
  })
}

/** `billing` for `module.billing`. */
export function shortName(id: string): string {
  return id.replace(/^module\./, '')
}

/** `derived` are the ids that come with the Module's own. */
export function checkIds(specIndex: SpecIndex, id: string, derived: string[] = []): void {
  if (id.length > MAX_ID_LENGTH || !isId(id) || OTHER_KIND.test(id)) {
    throw new Refusal({
      code: 'invalid_id',
      detail: `"${id}" cannot be the id of a Module`,
      remedy: `Write an id such as module.tax-rates, of at most ${MAX_ID_LENGTH} lowercase letters, digits, dots and hyphens.`,
    })
  }
  const conflicting = [id, ...derived].map((each) => specIndex.node(each)).find(Boolean)
  if (!conflicting) return
  throw new Refusal({
    code: 'id_taken',
    detail: `a ${conflicting.kind} already has the id ${conflicting.id}`,
    remedy: 'Choose another id.',
    location: conflicting.locate(),
  })
}

/** The Module `owner` may already have the title. */
export function checkTitle(specIndex: SpecIndex, title: string, owner?: string): void {
  if (/\p{Cc}/u.test(title)) {
    const detail = `the title ${JSON.stringify(title)} holds a control character`
    throw new Refusal({ code: 'invalid_title', detail, remedy: 'Write it as plain text.' })
  }
  const conflicting = specIndex
    .nodesOfKind('module')
    .find(
      (module) => module.id !== owner && normalizedTitle(module.title) === normalizedTitle(title),
    )
  if (!conflicting) return
  throw new Refusal({
    code: 'title_taken',
    detail: `${conflicting.id} already has the title "${conflicting.title}"`,
    remedy: 'Choose another title.',
    location: conflicting.document?.metadata.locate(['module', 'title']),
  })
}

async function checkEntryPath(tree: Tree, entry: string): Promise<void> {
  const files = filesOf({ path: entry })
  const obstacle =
    foldersAbove(entry).findLast((path) => !['folder', 'missing'].includes(tree.kind(path))) ??
    files.find((path) => tree.kind(path) !== 'missing')
  if (obstacle !== undefined) {
    throw new Refusal({
      code: 'path_in_use',
      detail: `this is in the way of the new entry, ${entry}`,
      remedy: 'Move it away, or choose another id.',
      location: { path: withoutSlash(obstacle) },
    })
  }
  if ((await tree.ignored(files)).size === 0) return
  throw new Refusal({
    code: 'path_ignored',
    detail: `Git ignores the new entry, ${entry}, so it could not be committed`,
    remedy: `Choose another id, or add to .gitignore: !/${parentOf(entry)}`,
  })
}
