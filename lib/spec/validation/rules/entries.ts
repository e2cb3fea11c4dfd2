/** What the rules on bound files and on external material share. */

import {
  foldersAbove,
  isDirectoryEntry,
  pathProblem,
  withoutSlash,
} from '../../../base/files/paths.ts'
import { covers } from '../../../base/ownership/entries.ts'
import { ROOT_TREE } from '../../../base/ownership/ownership.ts'
import type { BindingKey } from '../../load/model.ts'
import type { Tree } from '../../load/tree.ts'
import type { SpecIndex } from '../model/spec-index.ts'
import { locateField } from './declared.ts'

/** Each entry of each realization, without the malformed ones, which loading has reported. */
export function boundEntries(specIndex: SpecIndex) {
  return listedUnder('entries', specIndex)
}

export function patternsAndTrees(specIndex: SpecIndex) {
  return [...listedUnder('patterns', specIndex), ...listedUnder('trees', specIndex)]
}

function listedUnder(key: BindingKey, specIndex: SpecIndex) {
  return specIndex
    .nodesOfKind('realization')
    .flatMap((node) =>
      (node.realization[key] ?? []).map((path, index) => ({
        path,
        key,
        owner: node.owner,
        subject: node.id,
        locate: () => locateField(specIndex, node, key, index),
      })),
    )
    .filter(({ path }) => !pathProblem(path) || (key === 'trees' && path === ROOT_TREE))
}

/** How what is at `path` differs from what it is written as. Loading has reported a link. */
export function kindFault(tree: Tree, path: string) {
  const kind = tree.kind(path)
  const expected = isDirectoryEntry(path) ? 'folder' : 'file'
  if (kind === expected || kind === 'link') return undefined
  const detail = `"${path}" is written as a ${expected}, but`
  if (kind === 'folder') return { detail: `${detail} is a folder`, remedy: `Write "${path}/".` }
  if (kind === 'file') {
    return { detail: `${detail} is a file`, remedy: `Write "${withoutSlash(path)}".` }
  }
  return {
    detail: `${detail} ${kind === 'missing' ? 'does not exist' : 'is a special file'}`,
    remedy: /[*?]/.test(path)
      ? 'An entry takes no wildcard. Move this to "patterns".'
      : `If it was deleted or renamed, run: concorde fix. Otherwise correct the path, or create the ${expected}.`,
  }
}

/** Maps each of `paths` to itself, and each folder above them to the first path inside it. */
export function firstWithin(paths: Iterable<string>): Map<string, string> {
  const held = new Map<string, string>()
  for (const path of paths) {
    held.set(path, path)
    for (const folder of foldersAbove(path)) {
      if (held.has(folder)) break
      held.set(folder, path)
    }
  }
  return held
}

/** The one of `entries` that is `path` or covers it. */
export function entryCovering(entries: ReadonlySet<string>, path: string): string | undefined {
  if (entries.has(path)) return path
  return foldersAbove(path).find((folder) => entries.has(folder) && covers(folder, path))
}
