/** Rewrites the ids and paths in metadata and in the glossary. A relation to something removed is dropped. */
import type { Glossary } from '#schemas/glossary'
import type { Dependency, Metadata, ModuleBlock } from '#schemas/metadata'
import type { Renaming } from './renaming.ts'

/** `path` is the document's old path. */
export function rewriteMetadata(metadata: Metadata, path: string, renaming: Renaming): void {
  const { document, module, defines = [] } = metadata
  follow(renaming, document, 'id', 'owner')
  for (const realization of defines) {
    follow(renaming, realization, 'id')
    realization.meaning = renaming.pointer(realization.meaning, path)
  }
  metadata.relations &&= metadata.relations.filter((it) => follow(renaming, it, 'source', 'target'))
  if (module) rewriteBlock(module, path, renaming)
}

export function rewriteGlossary({ concepts }: Glossary, renaming: Renaming): void {
  for (const concept of concepts) {
    follow(renaming, concept, 'owner')
    concept.explanation = renaming.pointer(concept.explanation)
    concept.relates &&= concept.relates.filter((each) => follow(renaming, each, 'target'))
    concept.contrasts &&= concept.contrasts.filter((each) => follow(renaming, each, 'target'))
  }
}

function rewriteBlock(block: ModuleBlock, entry: string, renaming: Renaming): void {
  const followAll = (ids: string[]) => [...new Set(ids.flatMap((id) => renaming.id(id) ?? []))]
  const followDependency = (dependency: Dependency) => {
    const reliedOn = followAll(dependency.relies_on ?? [])
    dependency.relies_on = reliedOn.length > 0 ? reliedOn : undefined
    return follow(renaming, dependency, 'target')
  }
  block.owns = block.owns.flatMap((path) =>
    renaming.absorbed.has(path) ? [] : renaming.path(path),
  )
  block.contains = block.contains.filter(followDependency)
  block.uses = block.uses.filter(followDependency)
  block.includes = block.includes.filter(
    (each) => each.kind === 'external' || follow(renaming, each, 'target'),
  )
  block.participates = block.participates.filter((it) => follow(renaming, it, 'contract', 'peer'))
  block.forbids &&= block.forbids.filter((ban) => {
    ban.except &&= followAll(ban.except)
    return ban.kind === 'package' || follow(renaming, ban, 'target')
  })
  for (const relation of [...block.contains, ...block.uses, ...block.participates]) {
    relation.meaning = renaming.pointer(relation.meaning, entry)
  }
}

/** Updates the ids under `keys`, and tells whether all that they name is still there. */
function follow<Key extends string>(
  renaming: Renaming,
  record: Record<Key, string>,
  ...keys: Key[]
) {
  const isKept = keys.every((key) => renaming.id(record[key]) !== null)
  for (const key of keys) record[key] = renaming.id(record[key]) ?? record[key]
  return isKept
}
