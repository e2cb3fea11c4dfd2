/** Git has no copy of a removed file that was not committed as it is, so one is made. */
import { join } from 'node:path'
import { replaceFile, statIfPresent } from '../../../base/files/files.ts'
import { readBlobs } from '../../../base/git/objects.ts'
import { requireProject } from '../../../base/project/project.ts'
import { findFreeName } from '../../promises/ids.ts'
import type { Draft } from '../draft/draft.ts'

export interface OnlyCopies {
  /** Absolute. */
  folder: string
  paths: string[]
}

/** `committed` has the content in HEAD of each removed file. */
export function findOnlyCopies(
  draft: Draft,
  id: string,
  committed: Map<string, Buffer | undefined>,
) {
  const plain = (bytes?: Buffer) => bytes?.toString('latin1').replaceAll('\r\n', '\n')
  const paths = [...committed].flatMap(([path, content]) =>
    draft.files.get(path) === null && plain(content) !== plain(draft.tree.content(path))
      ? path
      : [],
  )
  if (paths.length === 0) return undefined
  const wanted = join(requireProject(draft.root).gitFolder, 'concorde/removed-specs', id)
  const isTaken = (folder: string) => statIfPresent(folder) !== undefined
  return { folder: findFreeName(wanted, (number) => `${wanted}+${number}`, isTaken), paths }
}

export async function readCommittedVersions({ root, edits }: Draft) {
  const paths = [...edits.removed]
  const contents = await readBlobs(
    root,
    paths.map((path) => `HEAD:./${path}`),
  )
  return new Map(paths.map((path, index) => [path, contents[index]]))
}

export function keepCopies({ tree }: Draft, { folder, paths }: OnlyCopies): void {
  for (const path of paths) replaceFile(join(folder, path), tree.content(path))
}
