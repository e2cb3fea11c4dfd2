import type { Grant, GrantEntry, Level, TaskType } from '#schemas/grant'
import { covers } from '../../base/coverage.ts'
import { Refusal } from '../../base/errors.ts'
import { Levels, RANK } from '../../base/levels.ts'
import { compareBytes, isDirectoryEntry, sortedByBytes } from '../../base/paths.ts'
import { installedFiles } from '../load/configuration.ts'
import { filesOf, type SpecDocument, type SpecModule, type Specs } from '../load/model.ts'
import { requireModule } from '../load/specs.ts'
import { coveredFiles } from './bindings.ts'
import { contextIdentity } from './identity.ts'
import { refuseSharedFiles } from './shared-files.ts'
import { contextModules, prefetchContexts, specContext } from './spec-context.ts'
import { type PathSet, POLICIES, type Policy } from './task-types.ts'
import { termsOf } from './terms.ts'

interface Task {
  specs: Specs
  bound: SpecModule[]
  /** The Spec contexts of the bound Modules, together. */
  context: SpecDocument[]
}

const PATHS_OF: Record<PathSet, (task: Task) => string[] | Promise<string[]>> = {
  specContext: ({ context }) => context.flatMap(filesOf),
  external: ({ bound }) => externalsOf(bound),
  boundNames: ({ specs, bound }) => coveredFiles(specs.tree, entriesOf(bound)),
  codeScope: ({ bound }) => entriesOf(bound),
  specScope: ({ specs, bound }) => specFiles(specs, bound),
  projectCode: async ({ specs }) => {
    const all = [...specs.modules.values()]
    return (await coveredFiles(specs.tree, entriesOf(all))).concat(externalsOf(all))
  },
  projectSpecs: ({ specs }) => specFiles(specs, [...specs.modules.values()]),
}

export async function computeGrant(specs: Specs, ids: string[], type: TaskType): Promise<Grant> {
  const policy = POLICIES[type]
  const bound = trustedModules(specs, ids, policy)
  await prefetchContexts(specs, policy.projectSpecs ? specs.modules.values() : bound)
  const contexts = bound.map((module) => ({
    module,
    documents: [...specContext(specs, module).keys()],
  }))
  const context = [...new Set(contexts.flatMap(({ documents }) => documents))]
  const terms = new Set(
    contexts.flatMap(({ module, documents }) => [...termsOf(specs, module, documents).keys()]),
  )

  const entries = await grantEntries({ specs, bound, context }, policy)
  const identity = await contextIdentity(specs, {
    documents: policy.projectSpecs ? specs.documents.values() : context,
    terms: policy.projectSpecs ? (specs.glossary?.concepts.values() ?? []) : terms,
    externals: externalsOf(bound),
  })
  return {
    task_type: type,
    modules: bound.map(({ id }) => id),
    context_identity: identity,
    entries,
    terms: [...terms].sort((left, right) => compareBytes(left.id, right.id)),
    glossary: specs.glossary?.path ?? null,
  }
}

/** The named Modules, sorted, once it is clear that nothing their grant rests on is at fault. */
function trustedModules(specs: Specs, ids: string[], policy: Policy): SpecModule[] {
  const repeated = ids.find((id, index) => ids.indexOf(id) !== index)
  if (ids.length === 0 || repeated !== undefined) {
    const detail = repeated ? `${repeated} is named twice` : 'no Module is named'
    throw new Refusal({
      code: 'invalid_input',
      detail,
      remedy: 'Name each Module of the task once.',
    })
  }
  const bound = sortedByBytes(ids).map((id) => requireModule(specs, id))
  const needed = bound.flatMap((module) => contextModules(specs, module))
  // Without the Module that declares the glossary, a grant would lack its terms and not say so.
  const declarers = specs.glossary
    ? []
    : specs.registry.value.modules.filter(({ glossary }) => glossary)
  needed.push(...declarers.map(({ id }) => id))
  specs.faults.refuse(policy.projectCode ? undefined : new Set(needed))
  return bound
}

async function grantEntries(task: Task, policy: Policy): Promise<GrantEntry[]> {
  const { specs, bound } = task
  const levels = new Map<string, Level>()
  const writable: string[] = []
  for (const [set, level] of Object.entries(policy) as [PathSet, Level][]) {
    for (const path of await PATHS_OF[set](task)) {
      if (RANK[level] <= RANK[levels.get(path) ?? 'none']) continue
      levels.set(path, level)
      if (level === 'rw') writable.push(path)
    }
  }
  const ignored = await ignoredExactEntries(task, policy)
  refuseSharedFiles(specs, bound, writable, ignored)

  const scope = new Levels(writable.map((path) => ({ path, level: 'rw' })))
  const guarded = installedFiles(specs.tree).owned.filter((path) => scope.of(path) === 'rw')
  for (const path of guarded) levels.set(path, 'ro')

  const entries = sortedByBytes(levels.keys()).map((path) => ({
    path,
    level: levels.get(path) as Level,
  }))
  // Only its exact entry keeps an installed file read-only inside a writable directory.
  return withoutCovered(entries, new Set([...guarded, ...ignored]))
}

/** A directory entry does not cover what Git ignores, so an exact entry for that stands alone. */
function ignoredExactEntries({ specs, bound }: Task, policy: Policy): Promise<Set<string>> {
  const modules = policy.projectCode ? [...specs.modules.values()] : bound
  const written = [...entriesOf(modules), ...externalsOf(modules)]
  return specs.tree.ignored(written.filter((path) => !isDirectoryEntry(path)))
}

/** Drops each exact path, but those to `keep`, that a directory of at least its level covers. */
function withoutCovered(sorted: GrantEntry[], keep: Set<string>): GrantEntry[] {
  // In sorted order, all that lies in a directory follows it directly.
  let above: GrantEntry[] = []
  return sorted.filter((entry) => {
    const { path, level } = entry
    if (above.length > 0) above = above.filter((folder) => path.startsWith(folder.path))
    if (isDirectoryEntry(path)) {
      above.push(entry)
      return true
    }
    const isCovered = above.some(
      (folder) => RANK[folder.level] >= RANK[level] && covers(folder.path, path),
    )
    return !isCovered || keep.has(path)
  })
}

function entriesOf(modules: SpecModule[]): string[] {
  return modules.flatMap(({ entries }) => entries)
}

function externalsOf(modules: SpecModule[]): string[] {
  return modules.flatMap(({ externals }) => externals)
}

function specFiles({ glossary }: Specs, modules: SpecModule[]): string[] {
  const files = modules.flatMap(({ documents }) => documents.flatMap(filesOf))
  return glossary ? [...files, glossary.path] : files
}
