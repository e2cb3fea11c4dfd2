import { foldersAbove, pathProblem, withoutSlash } from '../../../base/files/paths.ts'
import { shellCommand } from '../../../base/text/text.ts'
import { filesOf } from '../../load/model.ts'
import type { Problem } from '../model/rule.ts'
import type { SpecIndex } from '../model/spec-index.ts'
import { listDeclared } from './declared.ts'
import { boundEntries, entryCovering, firstWithin, kindFault } from './entries.ts'

export async function findMissingExternals(specIndex: SpecIndex): Promise<Problem[]> {
  const { tree } = specIndex.specs
  const inclusions = externals(specIndex).filter(({ target }) => tree.kind(target) !== 'link')
  if (inclusions.length === 0) return []
  const tracked = firstWithin(await tree.tracked())
  // Git lists a submodule as one path without a slash, and nothing that is in it.
  const isTracked = (path: string) =>
    tracked.has(path) || [path, ...foldersAbove(path)].some((it) => tracked.has(withoutSlash(it)))
  const untracked = (path: string) => ({
    detail: `external material must be tracked by Git, but "${path}" is not`,
    remedy: `Run: ${shellCommand(['git', 'add', '--', path])}`,
  })
  return inclusions.flatMap(({ module, target, at }) => {
    const fault = kindFault(tree, target) ?? (isTracked(target) ? undefined : untracked(target))
    return fault ? [{ ...fault, location: at('target'), subject: module.id }] : []
  })
}

export function* findOverlappingExternals(specIndex: SpecIndex): Iterable<Problem> {
  const inclusions = externals(specIndex)
  if (inclusions.length === 0) return
  const documents = firstWithin([...specIndex.specs.documents.values()].flatMap(filesOf))
  const binders = new Map(specIndex.cached(boundEntries).map((it) => [it.path, it.subject]))
  const entries = new Set(binders.keys())
  const entriesWithin = firstWithin(entries)
  for (const { module, target, at } of inclusions) {
    const problem = (overlapped: string, remedy: string) => ({
      location: at('target'),
      detail: `external material must lie outside the Specs and the code, but "${target}" overlaps ${overlapped}`,
      remedy,
      subject: module.id,
    })
    const document = documents.get(target)
    const entry = entriesWithin.get(target) ?? entryCovering(entries, target)
    if (document !== undefined) {
      yield problem(document, 'Narrow the path. Include a document with "kind": "document".')
    } else if (entry !== undefined) {
      yield problem(
        `the entry "${entry}" of ${binders.get(entry)}`,
        'Narrow the path or the entry, so that each file is either bound or external.',
      )
    }
  }
}

/** Without the malformed ones, which loading has reported. */
function externals(specIndex: SpecIndex) {
  return listDeclared(specIndex, 'includes').filter(
    ({ kind, target }) => kind === 'external' && !pathProblem(target),
  )
}
