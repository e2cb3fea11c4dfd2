/**
 * Limits on what one round may add, because its changes are held in memory until they are applied.
 */
import type { RefusalFields } from '../../base/errors/refusal.ts'
import { parentOf } from '../../base/files/paths.ts'
import { inMebibytes, MIB } from '../../base/files/sizes.ts'
import { count } from '../../base/text/text.ts'

const MAX_ADDED = { bytes: 256 * MIB, files: 10_000 }
/** The audit stops after this many new files and folders, including those that Git ignores. */
export const MAX_SCANNED = 200_000
/** How much of a round that exceeded a limit is saved as patches. */
const MAX_KEPT = { bytes: 16 * MIB, files: 1000 }

export interface Growth {
  path: string
  isNew: boolean
  bytes: number
}

export interface SizeLimitExceeded {
  refusal: RefusalFields
  /** The paths that are neither read nor saved. */
  leftOut: Set<string>
}

/** `stoppedIn` is the folder in which the audit reached MAX_SCANNED, if it did. */
export function checkSizeLimits(
  growths: Growth[],
  stoppedIn: string | undefined,
): SizeLimitExceeded | undefined {
  const exceeded = describeExceededLimit(growths, stoppedIn)
  if (!exceeded) return undefined
  const leftOut = new Set<string>()
  const kept = { bytes: 0, files: 0 }
  // Files that existed before come first, because they most likely hold real work.
  const byPriority = growths.toSorted((a, b) => +a.isNew - +b.isNew || a.bytes - b.bytes)
  for (const { path, isNew, bytes } of byPriority) {
    if (kept.bytes + bytes > MAX_KEPT.bytes || kept.files + +isNew > MAX_KEPT.files)
      leftOut.add(path)
    else Object.assign(kept, { bytes: kept.bytes + bytes, files: kept.files + +isNew })
  }
  const refusal: RefusalFields = {
    code: 'limit_exceeded',
    reason: 'exhausted',
    detail: `nothing was applied, because a round may add at most ${exceeded}. Only the smallest changes are kept`,
    remedy: 'Have the program write its output to /tmp, or to a small folder that Git ignores.',
  }
  return { refusal, leftOut }
}

function describeExceededLimit(
  growths: Growth[],
  stoppedIn: string | undefined,
): string | undefined {
  if (stoppedIn !== undefined) {
    return `${MAX_SCANNED} files and folders including ignored ones, and this one added more, for example in ${stoppedIn || './'}`
  }
  const added = growths.filter(({ isNew }) => isNew)
  if (added.length > MAX_ADDED.files) {
    const folder = findLargest(added.map(({ path }) => [parentOf(path) || './', 1]))
    return `${count(MAX_ADDED.files, 'file')}, and this one added ${added.length}, mostly in ${folder}`
  }
  const total = growths.reduce((sum, { bytes }) => sum + bytes, 0)
  if (total <= MAX_ADDED.bytes) return undefined
  const file = findLargest(growths.map(({ path, bytes }) => [path, bytes]))
  return `${inMebibytes(MAX_ADDED.bytes)}, and this one added ${inMebibytes(total)}, mostly in ${file}`
}

function findLargest(weights: [path: string, weight: number][]): string | undefined {
  const sums = new Map<string, number>()
  for (const [path, weight] of weights) sums.set(path, (sums.get(path) ?? 0) + weight)
  return [...sums].sort((left, right) => right[1] - left[1])[0]?.[0]
}
