import { statfsSync } from 'node:fs'
import { asRefusal, diskFull, type Link, type Refusal } from '../errors/refusal.ts'
import { inMebibytes, MIB } from './sizes.ts'

export interface Room {
  bytes: number
  files: number
}

/** For the records of a command, and for what Git writes beside the files themselves. */
const RESERVE: Room = { bytes: MIB, files: 64 }

/** Why the disk of `folder` cannot take `needed` and a reserve, if it cannot. */
export function describeLackOfSpace(folder: string, needed?: Room): Refusal | undefined {
  const bytes = RESERVE.bytes + (needed?.bytes ?? 0)
  const files = RESERVE.files + (needed?.files ?? 0)
  const free = readFreeSpace(folder)
  const disk = `the disk of ${folder}`
  if (free.bytes < bytes) {
    return diskFull(`${disk} has ${inMebibytes(free.bytes)} free, of ${inMebibytes(bytes)} needed`)
  }
  if (free.files >= files) return undefined
  return diskFull(`${disk} has ${free.files} inodes free, of ${files} needed`)
}

export function requireDiskSpace(folder: string, needed?: Room): void {
  const lack = describeLackOfSpace(folder, needed)
  if (lack) throw lack
}

/** Whether a full disk is among the causes of `error`. */
export function isDiskFull(error: unknown): boolean {
  const names = (cause: Link | Refusal): boolean =>
    cause.code === 'disk_full' ||
    (('fields' in cause ? cause.fields.causes : cause.causes) ?? []).some(names)
  return names(asRefusal(error))
}

/** For writing a record of finished work. A full disk must not turn that work into an error. */
export function ignoreFullDisk<Value>(write: () => Value): Value | undefined {
  try {
    return write()
  } catch (error) {
    if (isDiskFull(error)) return undefined
    throw error
  }
}

/** Btrfs counts no inodes, and some FUSE and network file systems count nothing. */
function readFreeSpace(folder: string): Room {
  try {
    const { blocks, bsize, bavail, files, ffree } = statfsSync(folder)
    return { bytes: blocks > 0 ? bavail * bsize : Infinity, files: files > 0 ? ffree : Infinity }
  } catch {
    return { bytes: Infinity, files: Infinity }
  }
}
