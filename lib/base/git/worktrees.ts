import { dirname, join } from 'node:path'
import { listIfPresent, realPathIfPresent, unlessMissing } from '../files/files.ts'
import { type Project, pathIn } from '../project/project.ts'

/** The repository's worktrees besides this one, the primary checkout among them. */
export function otherWorktrees({ root, primary, gitFolder }: Project): string[] {
  const linked = listIfPresent(join(gitFolder, 'worktrees')).flatMap(({ name }) => {
    const marker = unlessMissing(() => pathIn(join(gitFolder, 'worktrees', name, 'gitdir')))
    return (marker && realPathIfPresent(dirname(marker))) ?? []
  })
  return [primary, ...linked].filter((worktree) => worktree !== root)
}
