/**
 * A stamp tells, without reading a file or listing a folder, that it has not changed. It holds the time
 * of the last change to the inode, which no program can set back, with the size, the modification time
 * and the inode's number.
 */
import { lstatSync, type Stats, statSync } from 'node:fs'
import { unlessUnreadable } from '../files/files.ts'

const NUMBERS = 4
const MISSING = -1

/**
 * A second change within one tick of the file system's clock would leave the same stamp, so the stamp of
 * a file that is this new matches nothing. Some file systems count only whole or even seconds.
 */
const TICK_MS = { fine: 50, coarse: 2050 }

const WITHOUT_ERROR = { throwIfNoEntry: false }

/** The stamps of a list of paths, in its order. */
export type Stamps = Float64Array

export function createStamps(length: number): Stamps {
  return new Float64Array(length * NUMBERS).fill(Number.NaN)
}

/** Undefined for a path that is missing, or that cannot be reached. */
export function statForStamp(file: string): Stats | undefined {
  try {
    return lstatSync(file, WITHOUT_ERROR)
  } catch {
    return undefined
  }
}

/** `readFrom` is a time before which the file was not read. Tells whether the stamp can ever match. */
export function setStamp(
  stamps: Stamps | number[],
  index: number,
  stats: Stats | undefined,
  readFrom = Date.now(),
): boolean {
  const at = index * NUMBERS
  const changedAt = stats?.ctimeMs ?? MISSING
  const tick = changedAt % 1000 === 0 ? TICK_MS.coarse : TICK_MS.fine
  const isSettled = changedAt < readFrom - tick
  stamps[at] = isSettled ? changedAt : Number.NaN
  stamps[at + 1] = stats?.mtimeMs ?? MISSING
  stamps[at + 2] = stats?.size ?? MISSING
  stamps[at + 3] = stats?.ino ?? MISSING
  return isSettled
}

export function matchesStamp(stamps: Stamps, index: number, stats?: Stats): boolean {
  const at = index * NUMBERS
  if (!stats) return stamps[at] === MISSING
  return (
    stamps[at] === stats.ctimeMs &&
    stamps[at + 1] === stats.mtimeMs &&
    stamps[at + 2] === stats.size &&
    stamps[at + 3] === stats.ino
  )
}

/** When the file last changed before it was stamped. NaN if the stamp matches nothing. */
export function changeTimeIn(stamps: Stamps, index: number): number {
  return stamps[index * NUMBERS] as number
}

export function copyStamp(from: Stamps, fromIndex: number, to: Stamps, toIndex: number): void {
  for (let offset = 0; offset < NUMBERS; offset++) {
    to[toIndex * NUMBERS + offset] = from[fromIndex * NUMBERS + offset] as number
  }
}

/**
 * Stamps absolute paths, following links. A folder's stamp changes when a name in it does. Call it
 * before they are read, or give the time at which reading began.
 */
export function stampFiles(files: string[], readFrom = Date.now()): Stamps {
  const stamps = createStamps(files.length)
  for (const [index, file] of files.entries()) setStamp(stamps, index, statTarget(file), readFrom)
  return stamps
}

export function areUnchanged(files: string[], stamps: Stamps): boolean {
  return files.every((file, index) => matchesStamp(stamps, index, statTarget(file)))
}

function statTarget(file: string): Stats | undefined {
  return unlessUnreadable(() => statSync(file, WITHOUT_ERROR))
}
