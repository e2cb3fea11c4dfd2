import type { InitProposal } from '#schemas/init-proposal'
import { Refusal } from '../../base/errors/refusal.ts'
import { foldersAbove, withoutSlash } from '../../base/files/paths.ts'
import { singleSpaced } from '../../base/text/text.ts'
import type { PathLists } from '../edit/realizations.ts'
import { filesOf } from '../load/model.ts'
import type { WorktreeTree } from '../load/worktree-tree.ts'
import { entriesBinding } from './entries.ts'

/** The project as a first Spec finds it. */
export interface Ground {
  tree: WorktreeTree
  /** The files to bind, without those of the installer. */
  files: string[]
  installed: string[]
  /** Those of the installer's files that the root binds. */
  installation: string[]
  /** The files that an earlier, interrupted run of the same proposal may have written. */
  written: Set<string>
}

export interface PlannedModule {
  id: string
  title: string
  entry: string
  parent: string | null
  uses: string[]
  files: PathLists
  /** These two are open to every implement task. */
  tests?: PathLists
  documentation?: PathLists
}

/** The Modules of a first Spec, before any is written out. */
export interface Plan {
  root: PlannedModule
  descendants: PlannedModule[]
  glossary?: string
  report?: Required<Pick<InitProposal, 'modules' | 'test_commands' | 'notes'>>
}

export const ROOT_MODULE = 'module.project'

const ENTRY = 'specs/project/module.md'

/** One root Module that binds everything. */
export function planOneModule({ tree, files, installed }: Ground, name: string): Plan {
  refuseObstacle(tree)
  const documents = filesOf({ path: ENTRY })
  const entries = entriesBinding(
    files.filter((path) => !documents.includes(path)),
    [...documents, ...installed],
  )
  const title = singleSpaced(name)
  return {
    root: { id: ROOT_MODULE, title, entry: ENTRY, parent: null, uses: [], files: { entries } },
    descendants: [],
  }
}

function refuseObstacle(tree: WorktreeTree): void {
  const obstacle = foldersAbove(ENTRY).findLast(
    (path) => !['folder', 'missing'].includes(tree.kind(path)),
  )
  if (obstacle === undefined) return
  throw new Refusal({
    code: 'path_in_use',
    detail: `${ENTRY} needs a plain folder here, and there is a file or a symbolic link`,
    remedy: 'Move it out of the way, then propose again.',
    location: { path: withoutSlash(obstacle) },
  })
}
