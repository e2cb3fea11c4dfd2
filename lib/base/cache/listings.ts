/**
 * To compute a grant, the index has just made sure that no folder of the project has changed its names.
 * This lets the view that is made from the grant take those names, instead of listing every folder again.
 */
import type { Dirent } from 'node:fs'
import { remember } from '../memory/answers.ts'

export type FolderEntry = Pick<Dirent, 'name' | 'isFile' | 'isDirectory' | 'isSymbolicLink'>

/** Gives all that a folder holds, or undefined if that is not known. */
export type FolderLister = (folder: string) => FolderEntry[] | undefined

/** It is forgotten with the other answers, so as soon as the project may have changed. */
export function shareListings(root: string, list: FolderLister): void {
  void remember(['listings', root], async () => list)
}

export function findSharedListings(root: string): Promise<FolderLister> {
  return remember<FolderLister>(['listings', root], async () => () => undefined)
}
