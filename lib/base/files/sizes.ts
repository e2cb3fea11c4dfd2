export const MIB = 2 ** 20

/** Linux's PATH_MAX. */
export const LONGEST_PATH = 4096

/** `1.5 MiB`, or `64 MiB` */
export function inMebibytes(bytes: number): string {
  return `${Number((bytes / MIB).toFixed(1))} MiB`
}
