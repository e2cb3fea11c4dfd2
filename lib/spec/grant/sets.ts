import type { Level } from '#schemas/grant'
import { modulesNeededFor } from '../../base/ownership/ownership.ts'
import { isProtected } from '../../base/ownership/protected-paths.ts'
import type { SpecBinding } from '../load/model.ts'
import { filesOf, type SpecModule } from '../load/model.ts'
import { isPatternOrTree, ownedFiles, ownershipOf } from './bindings.ts'
import type { Task } from './task.ts'
import type { PathSet } from './task-types.ts'

/** The ways in which a Module's declarations name paths. */
export type Holding = 'context' | 'documents' | 'glossary' | 'externals' | BindingHolding

/** `matches` are patterns and trees. */
export type BindingHolding = 'entries' | 'matches' | 'open'

interface Part {
  holding: Holding
  of: 'bound' | 'all'
  /** Stands for the existing files that the bindings own, not for the paths as written. */
  oneByOne?: boolean
}

const PARTS: Record<PathSet, Part[]> = {
  specContext: [{ holding: 'context', of: 'bound' }],
  external: [{ holding: 'externals', of: 'bound' }],
  boundNames: [
    { holding: 'entries', of: 'bound', oneByOne: true },
    { holding: 'matches', of: 'bound', oneByOne: true },
  ],
  codeScope: [
    { holding: 'entries', of: 'bound' },
    { holding: 'matches', of: 'bound', oneByOne: true },
  ],
  openFiles: [{ holding: 'open', of: 'all', oneByOne: true }],
  specScope: [
    { holding: 'documents', of: 'bound' },
    { holding: 'glossary', of: 'all' },
  ],
  projectCode: [
    { holding: 'entries', of: 'all', oneByOne: true },
    { holding: 'matches', of: 'all', oneByOne: true },
    { holding: 'externals', of: 'all' },
  ],
  projectSpecs: [
    { holding: 'documents', of: 'all' },
    { holding: 'glossary', of: 'all' },
  ],
}

const IS_IN: Record<BindingHolding, (binding: SpecBinding) => boolean> = {
  entries: (binding) => !isPatternOrTree(binding),
  matches: isPatternOrTree,
  open: ({ open }) => open === true,
}

/** None for a holding of documents or external material. */
export function bindingsIn(holding: Holding, { bindings }: SpecModule): SpecBinding[] {
  return holding in IS_IN ? bindings.filter(IS_IN[holding as BindingHolding]) : []
}

/** The paths of a holding, as the Specs write them. */
export const WRITTEN: Record<Holding, (module: SpecModule, task: Task) => string[]> = {
  context: (module, { contexts }) => (contexts.get(module) ?? []).flatMap(filesOf),
  documents: ({ documents }) => documents.flatMap(filesOf),
  glossary: ({ id }, { specs: { glossary } }) => (glossary?.module === id ? [glossary.path] : []),
  entries: ({ entries }) => entries,
  matches: (module) => bindingsIn('matches', module).map(({ path }) => path),
  open: (module) => bindingsIn('open', module).map(({ path }) => path),
  externals: ({ externals }) => externals,
}

/** One holding of some Modules, at the level that a task gets it. */
export interface Share extends Part {
  set: PathSet
  level: Level
  modules: SpecModule[]
}

/** All that the grant of a task is made of. `grant` adds these up, and `why` looks into each. */
export function sharesOf({ specs, bound, policy }: Task): Share[] {
  const modules = { bound, all: [...specs.modules.values()] }
  return (Object.entries(policy) as [PathSet, Level][]).flatMap(([set, level]) =>
    PARTS[set].map((part) => ({ ...part, set, level, modules: modules[part.of] })),
  )
}

/** The paths that a share puts into the grant. */
export async function grantedPaths(task: Task, { holding, modules, oneByOne, level }: Share) {
  if (!oneByOne) return modules.flatMap((module) => WRITTEN[holding](module, task))
  const files = await ownedFiles(
    task.specs,
    modules.flatMap((module) => bindingsIn(holding, module)),
  )
  return level === 'rw' ? files.filter((path) => mayWrite(task, path)) : files
}

/** Whether each owner of `path` is one of the task's Modules, or has opened it. */
export function mayWrite({ specs, bound }: Task, path: string): boolean {
  const needed = modulesNeededFor(path, ownershipOf(specs).of(path))
  return !isProtected(path) && needed.every((module) => bound.some(({ id }) => id === module))
}
