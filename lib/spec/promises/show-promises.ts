import type { PromisesShown, ShownPromise } from '#schemas/promises-shown'
import { groupBy } from '../../base/collections.ts'
import { Refusal } from '../../base/errors/refusal.ts'
import { didYouMean } from '../../base/errors/suggest.ts'
import type { Project } from '../../base/project/project.ts'
import { readLastResults } from '../../base/proof/last-proof.ts'
import type { TestDeclaration } from '../declarations/declaration.ts'
import { readDeclarations } from '../declarations/declarations.ts'
import type { SpecDocument, Specs } from '../load/model.ts'
import { openSpecs } from '../load/specs.ts'
import { documentAt } from '../queries/document-at.ts'
import { findPathModules } from '../queries/path-modules.ts'
import { projectPath } from '../queries/project-path.ts'
import { parseInline } from '../reading/markdown.ts'
import type { SpecPromise } from '../reading/promises.ts'
import { readingOf } from '../reading/reading.ts'
import { isProjectRoot, type Place } from './named-module.ts'
import { readPromiseText } from './sections.ts'

interface Defined {
  document: SpecDocument
  promise: SpecPromise
}

type Selection = Omit<PromisesShown, 'promises'> & { chosen: Defined[] }

/** The promises that an id or a path stands for, each with its tests and its last result. */
export async function showPromises(
  project: Project,
  folder: string,
  typed: string,
): Promise<PromisesShown> {
  const { root } = project
  const specs = await openSpecs(root, { listing: true })
  // A test may lie in any Module, so one that cannot be read might hide some.
  specs.faults.refuse()
  const { valid } = await readDeclarations(specs)
  const { chosen, ...selection } = await selectPromises(specs, valid, { root, folder }, typed)
  const tests = groupBy(valid, ({ scenario_id }) => scenario_id)
  const results = await readLastResults(project)
  const promises = chosen.map(
    ({ document, promise }): ShownPromise => ({
      id: promise.id,
      kind: promise.kind,
      title: parseInline(promise.title).text,
      module: document.owner,
      path: document.path,
      line: promise.block.line,
      text: readPromiseText(readingOf(specs, document), promise),
      tests: (tests.get(promise.id) ?? []).map(({ scenario_id, ...test }) => test),
      last_result: results.get(promise.id) ?? null,
    }),
  )
  return { ...selection, promises }
}

async function selectPromises(
  specs: Specs,
  declarations: TestDeclaration[],
  { root, folder }: Place,
  typed: string,
): Promise<Selection> {
  const all = [...specs.documents.values()].flatMap((document) =>
    readingOf(specs, document).promises.map((promise) => ({ document, promise })),
  )
  const select = (subject: string, by: Selection['by'], chosen: Defined[], owners?: string[]) => {
    const modules = [...new Set(owners ?? chosen.map(({ document }) => document.owner))]
    return { subject, by, modules, chosen }
  }
  const ownedBy = (ids: string[]) => all.filter(({ document }) => ids.includes(document.owner))
  const named = all.filter(({ promise }) => promise.id === typed)
  if (named.length > 0) return select(typed, 'id', named)
  const module = specs.modules.get(typed) ?? specs.modules.get(`module.${typed}`)
  if (module) return select(module.id, 'module', ownedBy([module.id]), [module.id])

  if (isProjectRoot({ root, folder }, typed))
    return select('.', 'owner', all, [...specs.modules.keys()])
  const path = projectPath(root, folder, typed)
  if (specs.tree.kind(path) === 'missing') throw unknownPromiseError(specs, all, typed)
  const document = documentAt(specs, path)
  // An entry defines no promise, so it stands for its Module.
  if (document?.metadata.value.document.role === 'implementation') {
    const defined = all.filter((each) => each.document === document)
    return select(path, 'document', defined, [document.owner])
  }
  const declaredIn = (isMeant: (file: string) => boolean) => {
    const ids = new Set(
      declarations.flatMap((each) => (isMeant(each.path) ? each.scenario_id : [])),
    )
    return all.filter(({ promise }) => ids.has(promise.id))
  }
  const declared = declaredIn((file) => file === path)
  if (declared.length > 0) return select(path, 'test', declared)
  const owners = (await findPathModules(specs, [path])).flatMap(({ owners }) => owners)
  const below = declaredIn((file) => file.startsWith(path.replace(/\/?$/, '/')))
  return select(path, 'owner', [...new Set([...ownedBy(owners), ...below])], owners)
}

function unknownPromiseError({ modules }: Specs, all: Defined[], typed: string): Refusal {
  const ids = [...all.map(({ promise }) => promise.id), ...modules.keys()]
  return new Refusal({
    code: 'unknown_promise',
    detail: `"${typed}" is not the id of a promise or a Module, and no file has that path`,
    remedy: `${didYouMean(typed, ids)}List a Module's promises with: concorde module show ID --format text`,
  })
}
