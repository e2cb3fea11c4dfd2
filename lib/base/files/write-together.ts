import { mkdirSync, renameSync, rmdirSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { forgetAnswers } from '../memory/answers.ts'
import { listIfPresent, statIfPresent, writeTemporaryFile } from './files.ts'
import { foldersAbove } from './paths.ts'

export interface NewFile {
  path: string
  content: string | Uint8Array
  mode?: number
}

/**
 * Writes every file beside its place first. Whatever can fail, such as a full disk or a folder
 * that we may not write, fails here, while the project is still as it was. The function that is
 * returned then only renames.
 */
export function prepareFiles(root: string, files: Iterable<NewFile>): () => void {
  const drafts = new Map<string, string>()
  const made: string[] = []
  try {
    for (const { path, content, mode } of files) {
      const file = join(root, path)
      for (const folder of missingFolders(dirname(file))) {
        mkdirSync(folder)
        made.push(folder)
      }
      drafts.set(file, writeTemporaryFile(dirname(file), content, mode))
    }
  } catch (error) {
    for (const draft of drafts.values()) rmSync(draft)
    for (const folder of made.reverse()) rmdirSync(folder)
    throw error
  }
  return () => {
    forgetAnswers()
    for (const [file, draft] of drafts) renameSync(draft, file)
  }
}

export function writeAllOrNothing(root: string, contents: Map<string, string>): void {
  const putInPlace = prepareFiles(
    root,
    [...contents].map(([path, content]) => ({ path, content })),
  )
  putInPlace()
}

/** Also removes each folder that this leaves empty, as Git does. */
export function removeFiles(root: string, paths: string[]): void {
  forgetAnswers()
  for (const path of paths) rmSync(join(root, path), { force: true })
  for (const folder of paths.flatMap(foldersAbove).map((each) => join(root, each))) {
    if (statIfPresent(folder) && listIfPresent(folder).length === 0) rmdirSync(folder)
  }
}

/** From the top down. */
function missingFolders(path: string): string[] {
  return statIfPresent(path) ? [] : [...missingFolders(dirname(path)), path]
}
