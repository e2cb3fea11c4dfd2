/** Makes an interface follow its files when they are renamed or deleted. */
import type { Mend } from '#schemas/fix'
import { isDirectoryEntry } from '../../base/files/paths.ts'
import { hasWildcard } from '../../base/ownership/patterns.ts'
import { exposedMatcher, listEmptyExposures } from '../drift/rules/interfaces.ts'
import { isWithinModule } from '../drift/rules/nesting.ts'
import type { PendingEdits } from '../edit/pending-edits.ts'
import { ownershipOf } from '../grant/bindings.ts'
import type { SpecModule, Specs } from '../load/model.ts'
import { movesOf } from './moves.ts'

export async function fixExposedPaths(root: string, specs: Specs, edits: PendingEdits) {
  const empty = await listEmptyExposures(specs)
  if (empty.length === 0) return []
  const matchers = empty.map(({ item }) => exposedMatcher(item))
  const moves = [
    ...(await movesOf(
      root,
      (path) => matchers.some((matches) => matches(path)),
      specs.tree.commit,
    )),
  ]
  const { files } = await specs.tree.listing()
  const mends: Mend[] = []
  for (const module of new Set(empty.map((each) => each.module))) {
    const items = (module.block.exposes ?? []).flatMap((path) => {
      const isEmpty = empty.some((each) => each.module === module && each.item === path)
      const own = isEmpty ? moves.filter(([from]) => exposedMatcher(path)(from)) : []
      const kept = own.flatMap(([from, to]) =>
        to && belongsTo(specs, module, to) ? { from, to } : [],
      )
      const isForFutureFiles = hasWildcard(path) && !own.some(([from]) => from === path)
      if (own.length === 0 || (isForFutureFiles && kept.length === 0)) return path
      const successors = findRenamedFolder(path, kept, files) ?? kept.map(({ to }) => to)
      if (successors.length === 0) mends.push({ kind: 'deleted', module: module.id, path })
      for (const to of successors) mends.push({ kind: 'renamed', module: module.id, path, to })
      return successors
    })
    if (mends.some((mend) => mend.module === module.id)) {
      edits.setJson(module.entry.metadata, ['module', 'exposes'], [...new Set(items)])
    }
  }
  return mends
}

function belongsTo(specs: Specs, { id }: SpecModule, path: string): boolean {
  return ownershipOf(specs)
    .of(path)
    .some(({ module }) => isWithinModule(specs, specs.modules.get(module) as SpecModule, id))
}

/** A folder that has other files too is not the same folder, and would expose those. */
function findRenamedFolder(folder: string, moves: { from: string; to: string }[], files: string[]) {
  const [first] = moves
  if (!first || !isDirectoryEntry(folder)) return undefined
  const rest = first.from.slice(folder.length)
  if (!first.to.endsWith(`/${rest}`)) return undefined
  const renamed = first.to.slice(0, -rest.length)
  const inside = files.filter((path) => path.startsWith(renamed))
  const arrived = new Set(moves.map(({ to }) => to))
  return inside.length === arrived.size && inside.every((it) => arrived.has(it))
    ? [renamed]
    : undefined
}
