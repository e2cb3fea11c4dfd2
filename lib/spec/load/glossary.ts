import glossaryShape from '#schemas/glossary'
import { groupBy } from '../../base/collections.ts'
import { PATH_REMEDY, pathProblem } from '../../base/paths.ts'
import { parseShaped } from '../../base/shape.ts'
import type { LoadedGlossary, SpecModule, Specs } from './model.ts'
import { NOT_A_FILE } from './tree.ts'

export async function loadGlossary(specs: Specs): Promise<LoadedGlossary | undefined> {
  const { tree, faults, modules } = specs
  const misdeclared = ({ entry }: SpecModule, detail: string, remedy: string) => {
    const location = entry.metadata.locate(['module', 'glossary'])
    faults.add({ rule: 'glossary.declared', location, detail, remedy })
  }
  const [module, ...rivals] = [...modules.values()].filter(
    ({ block }) => block.glossary !== undefined,
  )
  const path = module?.block.glossary
  if (!module || path === undefined) return undefined
  for (const rival of rivals) {
    misdeclared(rival, `${module.id} already declares a glossary`, 'Keep one, on the root Module.')
  }

  const unread = { path, module: module.id, concepts: new Map(), conceptsByOwner: new Map() }
  const problem = pathProblem(path)
  if (problem) {
    misdeclared(module, `the path "${path}" ${problem}`, PATH_REMEDY)
    return unread
  }
  const kind = tree.kind(path)
  if (kind !== 'file') {
    const remedy = 'Correct the path, or create it with: {"schema_version": 1, "concepts": []}'
    misdeclared(module, `${path} ${NOT_A_FILE[kind]}`, remedy)
    return unread
  }
  await tree.prefetch([path])
  const file = faults.attempt('glossary.schema', undefined, () =>
    parseShaped(tree.content(path), path, glossaryShape, 'invalid_glossary'),
  )
  const concepts = new Map(file?.value.concepts.map((concept) => [concept.id, concept]))
  return {
    ...unread,
    file,
    concepts,
    conceptsByOwner: groupBy(concepts.values(), ({ owner }) => owner),
  }
}
