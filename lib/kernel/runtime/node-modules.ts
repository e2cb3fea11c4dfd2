import { copyFileSync, mkdirSync, readdirSync, readlinkSync, symlinkSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { type Mount, readOnly, writable } from '../bubblewrap/mounts.ts'
import type { Scratch } from '../scratch.ts'

/** Named `node_modules` too, so that a package in it finds its neighbours as it always does. */
const REAL_PACKAGES = '.concorde/node_modules'

/** Folders that tools expect to write. Left out, they are made anew and thrown away. */
const CACHES = /^\.(?:cache|tmp|vite.*)$/

/**
 * Shows the packages in `source` at `at`, read-only, in a folder that is itself writable and thrown
 * away: Vitest, for one, writes there before its first test.
 *
 * The folder holds one link for each package. An entry that is a link already, such as a workspace
 * package, is copied as it is, so it leads to the code under test and not to the checkout that
 * `source` lies in.
 */
export function nodeModulesMounts(source: string, at: string, scratch: Scratch): Mount[] {
  const front = scratch.folder('node_modules')
  const linkedPackages = linkEntries(source, front, '')
  if (linkedPackages === 0) return [writable(front, at)]
  mkdirSync(join(front, REAL_PACKAGES), { recursive: true })
  return [writable(front, at), readOnly(source, join(at, REAL_PACKAGES))]
}

function linkEntries(source: string, front: string, folder: string): number {
  let linked = 0
  for (const entry of readdirSync(join(source, folder), { withFileTypes: true })) {
    const path = join(folder, entry.name)
    const holdsPackages = folder === '' && /^@|^\.bin$/.test(entry.name)
    if (CACHES.test(path)) continue
    if (entry.isSymbolicLink()) {
      symlinkSync(readlinkSync(join(source, path)), join(front, path))
    } else if (entry.isFile()) {
      copyFileSync(join(source, path), join(front, path))
    } else if (holdsPackages) {
      mkdirSync(join(front, path))
      linked += linkEntries(source, front, path)
    } else {
      symlinkSync(relative(dirname(`/${path}`), join('/', REAL_PACKAGES, path)), join(front, path))
      linked += 1
    }
  }
  return linked
}
