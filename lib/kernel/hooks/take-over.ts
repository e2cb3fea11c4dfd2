/**
 * Brings a formatter's work from the hook's copy to the real worktree and index. Only the content of
 * regular files is taken, and the real Git stores it, so LFS and git-crypt apply as usual.
 */
import { existsSync, readFileSync, rmSync, type Stats } from 'node:fs'
import { join } from 'node:path'
import { isLinked, replaceFile, statIfPresent } from '../../base/files/files.ts'
import { pathProblem } from '../../base/files/paths.ts'
import { diffIndex, parseChanges, type TrackedChange } from '../../base/git/diff.ts'
import { storeFileAs } from '../../base/git/objects.ts'
import { stageObjects, withHookIndex } from '../../base/git/staging.ts'
import { instructsAgents, isProtected } from '../../base/ownership/protected-paths.ts'
import { findProtectedPlaces } from '../../base/ownership/protected-places.ts'
import type { Project } from '../../base/project/project.ts'
import { findCopyChanges, isOwnPlace } from '../isolate/changes.ts'
import type { CheckCopy } from '../isolate/copies.ts'
import type { TouchedFile } from '../isolate/worktree-copy.ts'

export const STAGING_FOLDER = '/dev/shm/staged'

/**
 * Runs the hook, and writes what it staged to `STAGING_FOLDER`. The hook could have put anything in
 * its Git folder, so no Git outside the sandbox reads that.
 */
export const RECORD_STAGING = `before=$(git write-tree) || exit; "$@" || exit
staged() { git diff-index --cached --ita-invisible-in-index --no-renames -z "$@" "$before" --; }
staged > ${STAGING_FOLDER}/list || exit
[ -s ${STAGING_FOLDER}/list ] || exit 0
staged --name-only --diff-filter=d |
  GIT_LFS_SKIP_SMUDGE=0 git checkout-index -z --stdin --prefix=${STAGING_FOLDER}/files/`

/** What a checkout in the sandbox leaves of a file in git-crypt or LFS. */
const STORED_FORM = /^(?:\0GITCRYPT\0|version https:\/\/git-lfs\.)/

/** `staging` is the folder that `RECORD_STAGING` wrote, if the commit goes on. */
export async function takeOverChanges(project: Project, copy: CheckCopy, staging?: string) {
  const { root, primary } = project
  const onDisk = await findCopyChanges(root, copy)
  const staged = staging ? readStagedChanges(root, staging) : []
  if (onDisk.length + staged.length === 0) return
  const index = withHookIndex(root)
  const [commit, places] = await Promise.all([diffIndex(index, 'HEAD'), findProtectedPlaces(root)])
  const inCommit = new Set(commit.map(({ path }) => path))
  const mayChange = (path: string) => inCommit.has(path) || !setsRules(root, path, places)

  for (const file of onDisk) {
    // The other files of the primary checkout are the user's own work.
    if (root === primary ? inCommit.has(file.path) : mayChange(file.path))
      writeBack(root, copy, file)
  }
  const entries = []
  for (const { path, mode, object, change } of staged.filter(({ path }) => mayChange(path))) {
    const file = join(staging ?? '', 'files', path)
    if (change === 'deleted') entries.push({ path, mode: '000000', object })
    else if (
      /^100(?:644|755)$/.test(mode) &&
      isPlainFile(file) &&
      !isStoredForm(readFileSync(file))
    )
      entries.push({ path, mode, object: await storeFileAs(root, file, path) })
  }
  if (entries.length > 0) await stageObjects(index, entries)
}

/** A worker's code must not change these through a hook. A Spec document has its JSON beside it. */
function setsRules(root: string, path: string, places: string[]): boolean {
  const isSpec =
    path.endsWith('.md.json') || (path.endsWith('.md') && existsSync(join(root, `${path}.json`)))
  const isConcordes = path.split('/').includes('.concorde')
  return isSpec || isConcordes || isProtected(path, places) || instructsAgents(path)
}

/** A link that the hook left could lead to any file of the machine. */
export function isPlainFile(path: string): boolean {
  return statIfPresent(path)?.isFile() === true && !isLinked(path)
}

function readStagedChanges(root: string, staging: string): TrackedChange[] {
  const list = join(staging, 'list')
  const fields = isPlainFile(list) ? readFileSync(list, 'utf8').split('\0').slice(0, -1) : []
  return parseChanges(fields).filter(
    ({ path, object }) => /^[\da-f]+$/.test(object) && !pathProblem(path) && isOwnPlace(root, path),
  )
}

function writeBack(root: string, copy: CheckCopy, { path, before, now }: TouchedFile): void {
  const file = join(root, path)
  // Someone saved the file while the hook ran.
  if (stampOf(statIfPresent(file)) !== stampOf(before)) return
  if (!now) rmSync(file)
  if (!now?.isFile()) return
  const content = readFileSync(join(copy.path, path))
  if (!isStoredForm(content)) replaceFile(file, content, now.mode & 0o777)
}

function isStoredForm(content: Buffer): boolean {
  return STORED_FORM.test(content.toString('latin1', 0, 64))
}

function stampOf(stats?: Stats): string | undefined {
  return stats && `${stats.ino} ${stats.size} ${stats.mtimeMs}`
}
