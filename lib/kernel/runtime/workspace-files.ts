import { join } from 'node:path'
import { listIfPresent } from '../../base/files/files.ts'
import { isWithin } from '../../base/files/paths.ts'
import { listFolderAndParents } from '../../base/project/git-folders.ts'
import type { Project } from '../../base/project/project.ts'
import { findTop } from '../../base/project/subfolder.ts'

const FOUND_UPWARDS = /^(?:node_modules|package\.json|tsconfig(?:\..+)?\.json)$/

/**
 * What Node and TypeScript look for in the folders between a project and the top of its repository, as
 * absolute paths. A task's worktree has no packages there, and finds those of the primary checkout around it.
 */
export function listWorkspaceFiles({ root, primary }: Project): string[] {
  return [...new Set([root, primary])].flatMap((project) => {
    const top = findTop(project)
    return listFolderAndParents(project)
      .filter((folder) => folder !== project && isWithin(folder, top))
      .flatMap((folder) =>
        listIfPresent(folder)
          .filter((entry) => FOUND_UPWARDS.test(entry.name) && !entry.isSymbolicLink())
          .map(({ name }) => join(folder, name)),
      )
  })
}
