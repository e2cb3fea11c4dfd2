import type { Level } from '#schemas/grant'
import { filesOf, type SpecModule } from '../load/model.ts'
import { coveredFiles } from './bindings.ts'
import type { Task } from './task.ts'
import type { PathSet } from './task-types.ts'

/** The ways in which a Module's declarations name paths. */
export type Holding = 'context' | 'documents' | 'glossary' | 'entries' | 'externals'

interface Part {
  holding: Holding
  of: 'bound' | 'all'
  /** Stands for the existing files that the paths cover, not for the paths as written. */
  oneByOne?: boolean
}

const PARTS: Record<PathSet, Part[]> = {
  specContext: [{ holding: 'context', of: 'bound' }],
  external: [{ holding: 'externals', of: 'bound' }],
  boundNames: [{ holding: 'entries', of: 'bound', oneByOne: true }],
  codeScope: [{ holding: 'entries', of: 'bound' }],
  specScope: [
    { holding: 'documents', of: 'bound' },
    { holding: 'glossary', of: 'all' },
  ],
  projectCode: [
    { holding: 'entries', of: 'all', oneByOne: true },
    { holding: 'externals', of: 'all' },
  ],
  projectSpecs: [
    { holding: 'documents', of: 'all' },
    { holding: 'glossary', of: 'all' },
  ],
}

/** The paths of a holding, as the Specs write them. */
export const WRITTEN: Record<Holding, (module: SpecModule, task: Task) => string[]> = {
  context: (module, { contexts }) => (contexts.get(module) ?? []).flatMap(filesOf),
  documents: ({ documents }) => documents.flatMap(filesOf),
  glossary: ({ id }, { specs: { glossary } }) => (glossary?.module === id ? [glossary.path] : []),
  entries: ({ entries }) => entries,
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

/** The paths that some of a share's `written` paths put into the grant. */
export async function grantedPaths({ specs }: Task, share: Share, written: string[]) {
  return share.oneByOne ? coveredFiles(specs.tree, written) : written
}
