import type { PathImpact } from '#schemas/impact'
import { listPossiblePlaceholders } from '../../base/ownership/placeholders.ts'
import { Codebase } from '../drift/codebase/codebase.ts'
import { ancestorsOf, type Specs } from '../load/model.ts'
import { WorktreeTree } from '../load/worktree-tree.ts'
import type { Change } from './change.ts'
import { declaredDependencies, dependingOn } from './dependents.ts'
import { type Dependency, readModuleImports } from './imports-between.ts'
import {
  descendantsOfOwners,
  isProse,
  mayAffectAll,
  modulesBelowSettings,
} from './indirect-effects.ts'

/** The Modules whose checks a change to these paths can make fail. In doubt, a Module is among them. */
export async function findAffectedModules(
  specs: Specs,
  paths: PathImpact[],
  change?: Change,
): Promise<string[]> {
  const impacts = change ? await withoutPlaceholders(specs, paths) : paths
  const all = [...specs.modules.keys()]
  if (impacts.some((each) => mayAffectAll(specs, each))) return all

  const changed = [
    ...impacts.flatMap(({ kind, modules, owners }) =>
      kind === 'document' || kind === 'glossary' ? owners : modules,
    ),
    ...descendantsOfOwners(specs, impacts),
  ]
  const declared = declaredDependencies(specs)
  const byDeclarations = withAncestors(specs, dependingOn(declared, changed))
  const { tree } = specs
  const isSettled = changed.length === 0 || byDeclarations.length === all.length
  if (isSettled || !(tree instanceof WorktreeTree)) return byDeclarations

  const codebase = await Codebase.load(tree.root, specs)
  const former = await readBaseImports(tree.root, change)
  if (!former) return all
  const dependencies = [...declared, ...(await readModuleImports(codebase)), ...former]
  return withAncestors(
    specs,
    dependingOn(dependencies, [...changed, ...modulesBelowSettings(codebase, impacts)]),
  )
}

/** An agent's sandbox leaves empty files such as `.bashrc` in a worktree. They are never delivered. */
async function withoutPlaceholders({ tree }: Specs, impacts: PathImpact[]): Promise<PathImpact[]> {
  const empty = tree instanceof WorktreeTree ? listPossiblePlaceholders(tree.root) : []
  if (empty.length === 0) return impacts
  const tracked = await tree.tracked()
  return impacts.filter(({ path }) => !empty.includes(path) || tracked.includes(path))
}

/** A parent's checks often cover the Modules inside it. This also drops ids of Modules that no longer exist. */
function withAncestors(specs: Specs, ids: Set<string>): string[] {
  const existing = [...ids].filter((id) => specs.modules.has(id))
  return [...new Set(existing.flatMap((id) => [id, ...ancestorsOf(specs, id)]))]
}

/**
 * Reads the imports of the base, the only place that shows who imported a deleted file. Undefined if
 * the base's Specs cannot be read.
 */
async function readBaseImports(root: string, change?: Change): Promise<Dependency[] | undefined> {
  if (!change || change.deleted.every(isProse)) return []
  const { before, findings } = change
  if (!before || findings.length > 0) return undefined
  return readModuleImports(await Codebase.load(root, before))
}
