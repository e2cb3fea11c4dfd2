/** Where a session's record is, and the copies from which the guard tells what the agent changed in a file. */

import { constants, copyFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { readIfPresent, statIfPresent } from '../../../base/files/files.ts'
import { MIB } from '../../../base/files/sizes.ts'
import { guardSessionsFolder } from '../../../base/project/git-folders.ts'
import type { Project } from '../../../base/project/project.ts'
import { ignoreCacheErrors } from '../../../base/project/state-folders.ts'
import { readerNameOf } from '../../drift/codebase/languages.ts'

const LARGEST_SOURCE = 4 * MIB

/**
 * `before`: just before an edit. `seen`: when the guard last looked at an uncommitted file.
 * `first` and `last`: before and after the agent's changes to a file's imports, until it stops.
 */
export type CopyKind = 'before' | 'seen' | 'first' | 'last'

export function sessionFolder(project: Project, id: string): string {
  return join(guardSessionsFolder(project), nameFor(id))
}

/** Whether the guard looks into the file: for imports, for tests, or for what it binds. */
export function isSource(path: string): boolean {
  return readerNameOf(path) !== undefined || /\.(?:md\.json|sh|bash|bats|feature)$/.test(path)
}

/** The copy of a missing file is empty. Without a copy, the guard only knows less. */
export function saveCopy(folder: string, kind: CopyKind, file: string): void {
  ignoreCacheErrors(() => {
    const copy = copyPath(folder, kind, file)
    const stats = statIfPresent(file)
    mkdirSync(dirname(copy), { recursive: true, mode: 0o700 })
    // The former copy has the mode of its file, which may be read-only.
    rmSync(copy, { force: true })
    if (!stats?.isFile()) writeFileSync(copy, '')
    else if (stats.size <= LARGEST_SOURCE) copyFileSync(file, copy, constants.COPYFILE_FICLONE)
  })
}

export function writeCopy(folder: string, kind: CopyKind, file: string, text: string): void {
  ignoreCacheErrors(() => {
    const copy = copyPath(folder, kind, file)
    mkdirSync(dirname(copy), { recursive: true, mode: 0o700 })
    writeFileSync(copy, text)
  })
}

export function readCopy(folder: string, kind: CopyKind, file: string): Buffer | undefined {
  return readIfPresent(copyPath(folder, kind, file))
}

export function removeCopy(folder: string, kind: CopyKind, file: string): void {
  ignoreCacheErrors(() => rmSync(copyPath(folder, kind, file), { force: true }))
}

/** Empty for what is not a file, and undefined for a file that is too large to look into. */
export function readSourceFile(file: string): Buffer | undefined {
  const stats = statIfPresent(file)
  if (!stats?.isFile()) return Buffer.alloc(0)
  return stats.size <= LARGEST_SOURCE ? readIfPresent(file) : undefined
}

function copyPath(folder: string, kind: CopyKind, file: string): string {
  return join(folder, kind, nameFor(file))
}

/** FNV-1a, since a name need only differ from a few others. */
function nameFor(text: string): string {
  let hash = 0xcbf29ce484222325n
  for (const byte of Buffer.from(text))
    hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n)
  return hash.toString(36)
}
