/**
 * An installation changes many files, and no single rename covers them all. So the installer drafts
 * every file, and then saves this list. From that moment, whichever command starts first completes it.
 */
import { mkdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Project } from '../project/project.ts'

export interface Journal {
  /** `modified` is when the file that the draft replaces was last saved, if it is the user's own. */
  moves: { draft: string; path: string; modified?: number }[]
  removals: string[]
}

/** In the Git folder, so that it survives `git clean` and a commit cannot plant one. */
export function journalFile({ gitFolder }: Project): string {
  return join(gitFolder, 'concorde', 'install-journal.json')
}

export function readModifiedTime(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0
}

/** Each step can be repeated, also by two commands at once. */
export function completeInstallation(project: Project): void {
  const file = journalFile(project)
  if (!readModifiedTime(file)) return
  const at = (path: string) => join(project.primary, path)
  ignoreMissing(() => {
    const { moves, removals }: Journal = JSON.parse(readFileSync(file, 'utf8'))
    for (const { draft, path, modified } of moves) {
      const isEditedSince = modified !== undefined && modified !== readModifiedTime(at(path))
      if (isEditedSince) continue
      mkdirSync(dirname(at(path)), { recursive: true })
      ignoreMissing(() => renameSync(at(draft), at(path)))
    }
    for (const path of removals) rmSync(at(path), { recursive: true, force: true })
    rmSync(file)
  })
}

function ignoreMissing(step: () => void): void {
  try {
    step()
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error
  }
}
