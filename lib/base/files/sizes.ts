export const MIB = 2 ** 20

/** For a record, a settings file, a file that a flag names, and standard input. */
export const LARGEST_INPUT = 64 * MIB

/** Linux's PATH_MAX. */
export const LONGEST_PATH = 4096

/** `1.5 MiB`, or `64 MiB` */
export function inMebibytes(bytes: number): string {
  return `${Number((bytes / MIB).toFixed(1))} MiB`
}
