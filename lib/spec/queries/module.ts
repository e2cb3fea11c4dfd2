import type { ShownModule } from '#schemas/module-shown'
import { compareBytes, sortedByBytes } from '../../base/files/paths.ts'
import { describeImportRules } from '../drift/rules/describe.ts'
import { prefetchContexts, selectSpecContext } from '../grant/spec-context.ts'
import { selectTerms } from '../grant/terms.ts'
import type { SpecDocument, Specs } from '../load/model.ts'
import { requireModule } from '../load/specs.ts'
import { readingOf } from '../reading/reading.ts'

/** A Module's block, what its documents define, and its place among the other Modules. */
export async function showModule(specs: Specs, id: string): Promise<ShownModule> {
  const module = requireModule(specs, id)
  // Any Module that cannot be read might be the parent, or use this one.
  specs.faults.refuse()
  await prefetchContexts(specs, [module])
  const { block, entry, documents, parent = null } = module
  const users = [...specs.modules.values()].filter((other) =>
    other.block.uses.some(({ target }) => target === id),
  )
  const terms = [...selectTerms(specs, module, selectSpecContext(specs, module).keys()).keys()]
  const rules = describeImportRules(specs, module)
  return {
    id,
    ...block,
    entry: entry.path,
    parent,
    used_by: sortedByBytes(users.map((user) => user.id)),
    ...(rules.length > 0 && { import_rules: rules }),
    documents: documents.map(({ id, path, metadata }) => ({
      id,
      path,
      role: metadata.value.document.role,
    })),
    realizations: documents.flatMap(realizationsIn),
    promises: documents.flatMap((document) => promisesIn(specs, document)),
    terms: terms
      .sort((left, right) => compareBytes(left.id, right.id))
      .map(({ id, title, owner, definition }) => ({ id, title, owner, definition })),
  }
}

function realizationsIn({ path, metadata }: SpecDocument): ShownModule['realizations'] {
  return (metadata.value.defines ?? [])
    .filter(({ type }) => type === 'realization')
    .map(({ id, title, meaning, entries = [], patterns, trees, open }) => ({
      id,
      title,
      meaning,
      entries,
      patterns,
      trees,
      open,
      document: path,
    }))
}

function promisesIn(specs: Specs, document: SpecDocument): ShownModule['promises'] {
  return readingOf(specs, document).promises.map(({ id, kind, title, block }) => ({
    id,
    kind,
    title,
    path: document.path,
    line: block.line,
  }))
}
