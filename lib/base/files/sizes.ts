export const MIB = 2 ** 20

/** For a record, a settings file, a file that a flag names, and standard input. */
export const LARGEST_INPUT = 64 * MIB

/** Linux's PATH_MAX. */
export const LONGEST_PATH = 4096

/** `1.5 MiB`, or `64 MiB` */
export function inMebibytes(bytes: number): string {
  return `${Number((bytes / MIB).toFixed(1))} MiB`
}

/** `12 B`, `3.4 KiB` and so on, in the largest unit that fits. */
export function formatBytes(bytes: number): string {
  const units = ['B', 'KiB', 'MiB', 'GiB']
  const power = Math.max(
    0,
    units.findLastIndex((_, index) => bytes >= 1024 ** index),
  )
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${units[power]}`
}
