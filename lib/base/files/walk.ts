import { type Dirent, existsSync, lstatSync, readdirSync } from 'node:fs'
import { join } from 'node:path'

/** Undefined for a folder that is gone or that we may not read, as a container leaves them. */
export function listIfReadable(folder: string): Dirent[] | undefined {
  try {
    return readdirSync(folder, { withFileTypes: true })
  } catch {
    return undefined
  }
}

/**
 * The files and links at or below `path`. Links are not followed. A folder that cannot be listed is
 * given like a file, so that it is never taken for empty.
 */
export function* walkFiles(path: string): Generator<string> {
  const entries = listIfReadable(path)
  if (!entries) yield path
  for (const entry of entries ?? []) {
    if (entry.isDirectory()) yield* walkFiles(join(path, entry.name))
    else yield join(path, entry.name)
  }
}

export function holdsFiles(folder: string): boolean {
  return !walkFiles(folder).next().done
}

/** The size of the files at or below `paths`. One that is gone or out of reach counts as empty. */
export function measureBytes(paths: string[]): number {
  let bytes = 0
  for (const path of paths) {
    for (const file of walkFiles(path)) bytes += existsSync(file) ? lstatSync(file).size : 0
  }
  return bytes
}
