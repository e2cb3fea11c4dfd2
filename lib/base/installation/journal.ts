/**
 * An installation changes many files, and no single rename covers them all. So the installer drafts
 * every file, and then saves this list. From that moment, whichever command starts first completes it.
 */

import { mkdirSync, renameSync, rmSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import journalShape from '#schemas/install-journal'
import { readStoredFile, unlessDamaged } from '../files/stored.ts'
import type { Project } from '../project/project.ts'
import { gitStatePath } from '../project/subfolder.ts'

/** In the Git folder, so that it survives `git clean` and a commit cannot plant one. */
export function journalFile(project: Project): string {
  return gitStatePath(project, 'install-journal.json')
}

export function readModifiedTime(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0
}

/**
 * Each step can be repeated, also by two commands at once. A damaged journal is left for `doctor` to
 * report: nothing can complete it, and the next installation replaces it.
 */
export function completeInstallation(project: Project): void {
  const file = journalFile(project)
  const journal = unlessDamaged(() => parse(readStoredFile(file, 'record_unreadable')))
  if (journal === undefined || !journalShape(journal)) return
  const at = (path: string) => join(project.primary, path)
  ignoreMissing(() => {
    const { moves, removals } = journal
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

/** Every command starts here, so this does without the JSON reader that gives positions. */
function parse(bytes: Buffer | undefined): unknown {
  try {
    return bytes && JSON.parse(new TextDecoder().decode(bytes))
  } catch {
    return undefined
  }
}

function ignoreMissing(step: () => void): void {
  try {
    step()
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error
  }
}
