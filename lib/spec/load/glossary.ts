import glossaryShape, { type Glossary } from '#schemas/glossary'
import { groupBy } from '../../base/collections.ts'
import { PATH_REMEDY, pathProblem } from '../../base/files/paths.ts'
import { type JsonFile, parseJson } from '../../base/json/json.ts'
import { mismatches } from '../../base/json/shape.ts'
import type { LoadedGlossary, SpecModule, Specs } from './model.ts'
import { simplifyGlossaryPaths } from './plain-paths.ts'
import { shapeFaults } from './shape-faults.ts'
import { NOT_A_FILE } from './tree.ts'

export async function loadGlossary(specs: Specs): Promise<LoadedGlossary | undefined> {
  const { tree, faults, modules } = specs
  const addDeclarationFault = ({ entry }: SpecModule, detail: string, remedy: string) => {
    const location = entry.metadata.locate(['module', 'glossary'])
    faults.add({ rule: 'glossary.declared', subject: entry.owner, location, detail, remedy })
  }
  const [module, ...others] = [...modules.values()].filter(
    ({ block }) => block.glossary !== undefined,
  )
  const path = module?.block.glossary
  if (!module || path === undefined) return undefined
  for (const conflicting of others) {
    addDeclarationFault(
      conflicting,
      `${module.id} already declares a glossary`,
      'Keep one, on the root Module.',
    )
  }

  const unread = indexConcepts(path, module.id, undefined)
  const problem = pathProblem(path)
  if (problem) {
    addDeclarationFault(module, `the path "${path}" ${problem}`, PATH_REMEDY)
    return unread
  }
  const kind = tree.kind(path)
  if (kind !== 'file') {
    const remedy = 'Correct the path, or create it with: {"schema_version": 1, "concepts": []}'
    addDeclarationFault(module, `${path} ${NOT_A_FILE[kind]}`, remedy)
    return unread
  }
  await tree.prefetch([path])
  const file = readGlossary(specs, path)
  if (file) simplifyGlossaryPaths(file.value)
  return indexConcepts(path, module.id, file)
}

/** The file is parsed only when a concept is asked for. */
export function indexConcepts(
  path: string,
  module: string,
  file: LoadedGlossary['file'],
): LoadedGlossary {
  let concepts: LoadedGlossary['concepts'] | undefined
  let byOwner: LoadedGlossary['conceptsByOwner'] | undefined
  return {
    path,
    module,
    file,
    get concepts() {
      concepts ??= new Map(file?.value.concepts.map((concept) => [concept.id, concept]))
      return concepts
    },
    get conceptsByOwner() {
      byOwner ??= groupBy(this.concepts.values(), ({ owner }) => owner)
      return byOwner
    },
  }
}

function readGlossary({ tree, faults }: Specs, path: string): JsonFile<Glossary> | undefined {
  const file = faults.attempt('glossary.schema', undefined, () =>
    parseJson(tree.text(path), path, 'invalid_glossary'),
  )
  if (!file) return undefined
  const wrong = mismatches(glossaryShape, file.value)
  for (const { field, ...fault } of shapeFaults(wrong, file.value, 'glossary.schema')) {
    faults.add({ ...fault, location: file.locate(field) })
  }
  return wrong.length === 0 ? (file as JsonFile<Glossary>) : undefined
}
