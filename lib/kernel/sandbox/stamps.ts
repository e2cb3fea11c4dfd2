import { lstatSync, readdirSync, type Stats } from 'node:fs'
import { unlessUnreadable } from '../../base/files/files.ts'

/** The state of each file, link and folder, by its absolute path with one character for each byte. */
export type Stamps = Map<string, string>

/** Notes the state of all that is at or below `tops`. It follows no link. */
export function takeStamps(
  tops: string[],
  isSkipped: (path: string, stats: Stats) => boolean = () => false,
): Stamps {
  const stamps: Stamps = new Map()
  const visit = (path: string) => {
    const file = Buffer.from(path, 'latin1')
    const stats = stamps.has(path) ? undefined : unlessUnreadable(() => lstatSync(file))
    if (!stats || isSkipped(path, stats)) return
    // No program can set `ctime`. But a hard link's changes whenever pnpm or uv links the same package
    // into another project, and a folder's with its entries, which are noted by themselves.
    const changedAt = stats.nlink > 1 ? stats.mtimeMs : stats.ctimeMs
    const content = stats.isDirectory() ? '' : `${stats.ino} ${stats.size} ${changedAt}`
    stamps.set(path, `${stats.mode} ${content}`)
    if (!stats.isDirectory()) return
    for (const name of unlessUnreadable(() => readdirSync(file, 'latin1')) ?? [])
      visit(`${path}/${name}`)
  }
  for (const top of tops) visit(Buffer.from(top).toString('latin1'))
  return stamps
}

/** The paths that were written, added or deleted. */
export function compareStamps(before: Stamps, after: Stamps): string[] {
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => before.get(path) !== after.get(path))
    .map((path) => Buffer.from(path, 'latin1').toString())
}
