import { chmodSync, mkdirSync, renameSync, rmSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import type { ViewAudit } from '#schemas/view-audit'
import { isLinked, replaceFile, statIfPresent } from '../../base/files/files.ts'
import type { Scratch } from '../../base/files/scratch.ts'
import { applyFolderPatch, createFolderPatch } from '../../base/git/folder-patches.ts'
import { type Item, writeItemWithFolders } from '../view/items.ts'
import type { Stage } from '../view/stage.ts'
import type { ViewChange } from './view-changes.ts'

/**
 * Saves changes that were not applied as two patches in `folder`: within the grant, and outside it.
 */
export async function savePatches(
  root: string,
  changes: ViewChange[],
  violating: Set<string>,
  folder: string,
  scratch: Scratch,
): Promise<ViewAudit['patches']> {
  const keep = (name: string, isOutside: boolean) => {
    const part = changes.filter(({ path }) => violating.has(path) === isOutside)
    return part.length === 0 ? null : writePatch(root, join(folder, name), part, scratch)
  }
  return { granted: await keep('granted.patch', false), outside: await keep('outside.patch', true) }
}

/** Applies a saved patch to a fresh stage, so that its changes count as the next round's. */
export async function patchStage(
  root: string,
  stage: Stage,
  patch: string,
  scratch: Scratch,
): Promise<void> {
  const touched = await applyFolderPatch(root, stage.path, patch, scratch)
  // Git removes a folder that it has emptied, and a mount may need it.
  const folders = stage.mounts.map(({ at }) => join(stage.path, relative(root, at)))
  for (const folder of folders) if (!statIfPresent(folder)) mkdirSync(folder, { recursive: true })
  // A patch records only the executable bit, so the other permission bits are restored here.
  for (const path of touched) {
    const [before, stats] = [stage.items.get(path), statIfPresent(join(stage.path, path))]
    const isSameKind =
      before?.kind === 'file' && stats?.isFile() && !((before.mode ^ stats.mode) & 0o100)
    if (isSameKind) chmodSync(join(stage.path, path), before.mode)
  }
}

/**
 * For a full disk: keeps the stage itself, without its unchanged files, which needs no extra space.
 */
export function saveChangedFiles(changes: ViewChange[], stage: Stage, scratch: Scratch): string {
  const changed = new Set(changes.flatMap(({ path, after }) => (after ? path : [])))
  for (const path of stage.items.keys()) {
    const file = join(stage.path, path)
    // The program may have replaced a folder with a link, which could lead anywhere.
    const isPlain = !isLinked(dirname(file)) && statIfPresent(file)?.isDirectory() === false
    if (isPlain && !changed.has(path)) rmSync(file)
  }
  const kept = `${scratch.path}-kept`
  renameSync(stage.path, kept)
  return kept
}

/** Returns null if a patch cannot represent any of the changes, such as a FIFO. */
async function writePatch(root: string, file: string, changes: ViewChange[], scratch: Scratch) {
  const sides = scratch.folder('patch')
  for (const side of ['a', 'b']) mkdirSync(join(sides, side))
  const write = (side: string, path: string, item: Item | undefined) => {
    const readable = item?.kind === 'file' ? { ...item, mode: item.mode | 0o400 } : item
    if (readable) writeItemWithFolders(join(sides, side, path), readable)
  }
  for (const { path, before, after } of changes) {
    write('a', path, before)
    write('b', path, after)
  }
  const patch = await createFolderPatch(root, sides, scratch)
  if (patch.length === 0) return null
  replaceFile(file, patch)
  return file
}
