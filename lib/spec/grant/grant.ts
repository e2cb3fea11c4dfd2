import type { Grant, GrantEntry, Level, TaskType } from '#schemas/grant'
import { covers } from '../../base/coverage.ts'
import { Refusal } from '../../base/errors.ts'
import { Levels, RANK } from '../../base/levels.ts'
import { compareBytes, foldersAbove, isDirectoryEntry, sortedByBytes } from '../../base/paths.ts'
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
  specs.faults.refuse(policy.projectCode ? undefined : new Set(needed))
  return bound
}

async function grantEntries(task: Task, policy: Policy): Promise<GrantEntry[]> {
  const levels = new Map<string, Level>()
  const folders = new Map<string, Level>()
  const writable: string[] = []
  for (const [set, level] of Object.entries(policy) as [PathSet, Level][]) {
    for (const path of await PATHS_OF[set](task)) {
      if (RANK[level] <= RANK[levels.get(path) ?? 'none']) continue
      levels.set(path, level)
      if (isDirectoryEntry(path)) folders.set(path, level)
      if (level === 'rw') writable.push(path)
    }
  }
  refuseSharedFiles(task.specs, task.bound, writable)

  const scope = new Levels(writable.map((path) => ({ path, level: 'rw' })))
  const guarded = installedFiles(task.specs.tree).owned.filter((path) => scope.of(path) === 'rw')
  const isRedundant = (path: string, level: Level) =>
    !isDirectoryEntry(path) &&
    foldersAbove(path).some(
      (folder) => RANK[folders.get(folder) ?? 'none'] >= RANK[level] && covers(folder, path),
    )
  for (const [path, level] of levels) if (isRedundant(path, level)) levels.delete(path)
  // Set last: only its exact entry keeps an installed file read-only inside a writable directory.
  for (const path of guarded) levels.set(path, 'ro')

  return sortedByBytes(levels.keys()).map((path) => ({ path, level: levels.get(path) as Level }))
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
