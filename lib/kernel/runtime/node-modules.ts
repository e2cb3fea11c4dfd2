import { copyFileSync, mkdirSync, readdirSync, readlinkSync, symlinkSync } from 'node:fs'
import { dirname, join, relative, resolve } from 'node:path'
import { isWithin, nameOf } from '../../base/files/paths.ts'
import type { Scratch } from '../../base/files/scratch.ts'
import type { Project } from '../../base/project/project.ts'
import { type Mount, readOnly, writable } from '../sandbox/mounts.ts'
import type { RuntimePath } from './paths.ts'

/** Named `node_modules` too, so that a package in it finds its neighbours as it always does. */
const REAL_PACKAGES = '.concorde/node_modules'

/** Folders that tools expect to write. Left out, they are made anew and thrown away. */
const CACHES = /^\.(?:cache|tmp|vite[^/]*)(?:\/|$)/

/** Where pnpm and its kin keep packages. Links in there climb to the workspace, so they stay in place. */
const STORES = /^\.(?:pnpm|bun|deno|store)(?:\/|$)/

export function holdsPackages({ path, isFolder }: RuntimePath): boolean {
  return isFolder && nameOf(path) === 'node_modules'
}

/**
 * Shows the packages of a `node_modules`, read-only, in a folder that is itself writable and thrown
 * away: Vitest, for one, writes there before its first test.
 *
 * The folder holds one link for each package. An entry that is a link already, such as a workspace
 * package, is copied as it is, so it leads to the code under test and not to the checkout that
 * `source` lies in.
 */
export function nodeModulesMounts(
  project: Project,
  { path, source }: RuntimePath,
  scratch: Scratch,
): Mount[] {
  const at = join(project.root, path)
  const front = scratch.folder('node_modules')
  const mounts = [writable(front, at)]
  let hasPackages = false
  for (const { name, entry } of entriesOf(source)) {
    const [real, shown] = [join(source, name), join(front, name)]
    mkdirSync(dirname(shown), { recursive: true })
    if (entry.isSymbolicLink()) {
      symlinkSync(targetOf(real, [source, project.root, project.primary]), shown)
    } else if (entry.isFile()) {
      copyFileSync(real, shown)
    } else if (STORES.test(name)) {
      mounts.push(readOnly(real, join(at, name)))
    } else {
      symlinkSync(relative(dirname(shown), join(front, REAL_PACKAGES, name)), shown)
      hasPackages = true
    }
  }
  return hasPackages ? [...mounts, readOnly(source, join(at, REAL_PACKAGES))] : mounts
}

/** Where a sandbox keeps `path` of a `node_modules`. Undefined for what it can write as it is. */
export function readOnlyPlaceOf(path: string): string | undefined {
  if (path === '' || CACHES.test(path)) return undefined
  return STORES.test(path) ? path : join(REAL_PACKAGES, path)
}

/** What lies at the top, with each scope and `.bin` opened up. */
function entriesOf(source: string) {
  const list = (folder: string) =>
    readdirSync(join(source, folder), { withFileTypes: true }).map((entry) => {
      return { name: join(folder, entry.name), entry }
    })
  return list('')
    .filter(({ name }) => !CACHES.test(name))
    .flatMap((top) =>
      top.entry.isDirectory() && /^@|^\.bin$/.test(top.name) ? list(top.name) : top,
    )
}

/** A link that leaves the project, as `file:../library` makes, would miss from another worktree. */
function targetOf(link: string, project: string[]): string {
  const target = readlinkSync(link)
  const absolute = resolve(dirname(link), target)
  return project.some((folder) => isWithin(absolute, folder)) ? target : absolute
}
