/** Tells the files that a shell command wrote from those that Git moved for it. */
import { join } from 'node:path'
import type { FileVersion, Snapshot } from '#schemas/guard-session'
import { statIfPresent } from '../../../base/files/files.ts'
import { diffTrees, diffWithParent } from '../../../base/git/diff.ts'
import { readReflog } from '../../../base/git/log.ts'
import { listTree } from '../../../base/git/objects.ts'
import { findOperationInProgress } from '../../../base/git/operations.ts'
import { findCommit } from '../../../base/git/revisions.ts'
import { isSameVersion, MISSING, readVersion } from './snapshot.ts'

const MOST_MOVES = 100

/** In the reflog, a commit of what was in the worktree. A merge and a cherry-pick have other words. */
const OWN_COMMIT = /^commit(?: \(amend\))?:/

/** These can leave no trace but staged files, or those of a stash that is still there. */
const STAGES_COMMITS = /\bgit\b[^|;&\n]*\s(?:merge|pull|cherry-pick|revert)\b/
const APPLIES_STASH = /\bgit\b[^|;&\n]*\sstash\s+apply\b/

/** Some file systems count only even seconds. */
const CLOCK_MARGIN_MS = 2050

export interface ShellWrite {
  path: string
  /** Absent if the file was as the commit has it. */
  before?: FileVersion
  after: FileVersion
  /** It is as the commit has it, and that commit was not made by this command. */
  isRestored: boolean
}

export async function findShellWrites(
  root: string,
  former: Snapshot,
  { snapshot: now, staged }: { snapshot: Snapshot; staged: Set<string> },
  command: string,
): Promise<ShellWrite[]> {
  const { committed, moved } = await followHead(root, former.head, now.head)
  const paths = new Set([...Object.keys(former.dirty), ...Object.keys(now.dirty), ...committed])
  const changed = [...paths].flatMap((path): ShellWrite | [] => {
    const before = former.dirty[path]
    const after = now.dirty[path] ?? readVersion(join(root, path), before)
    if (isSameVersion(before, after) || (moved.has(path) && !committed.has(path))) return []
    return { path, before, after, isRestored: !now.dirty[path] && !committed.has(path) }
  })
  if (changed.length === 0) return []

  const stashed = await listStashedPaths(root, former, now, command)
  const operation = await findOperationInProgress(root)
  const isMerging = STAGES_COMMITS.test(command) || (operation ?? 'bisect') !== 'bisect'
  // Giving up a merge restores the files that it had changed.
  const isGivenUp = /\s--abort\b/.test(command)
  // A file can come into Git's sight untouched, when it is no longer ignored. One that moved with its folder is untouched too.
  const mayHaveMoved = changed.some(({ after }) => after.stamp === MISSING)
  const isUntouched = (path: string) =>
    (statIfPresent(join(root, path))?.ctimeMs ?? Infinity) < former.taken_at - CLOCK_MARGIN_MS
  return changed.filter(
    ({ path, isRestored }) =>
      !stashed.has(path) &&
      !(isMerging && staged.has(path)) &&
      !(isGivenUp && isRestored) &&
      (mayHaveMoved || !isUntouched(path)),
  )
}

/** `moved` are the paths in which the two commits differ. `committed` are those of them that came from the worktree. */
async function followHead(root: string, from?: string, to?: string) {
  const pathsBetween = async (one: string, other: string) =>
    (await diffTrees(root, one, other)).map(({ path }) => path)
  const committed = new Set<string>()
  if (!from || !to || from === to) return { committed, moved: new Set<string>() }
  const moved = new Set(await pathsBetween(from, to))
  const moves = await readReflog(root, 'HEAD', MOST_MOVES)
  const start = moves.findIndex(({ commit }) => commit === from)
  for (const [index, { commit, action }] of moves.slice(0, Math.max(start, 0)).entries()) {
    if (!OWN_COMMIT.test(action)) continue
    const paths = await pathsBetween(moves[index + 1]?.commit ?? from, commit)
    for (const path of paths) if (moved.has(path)) committed.add(path)
  }
  return { committed, moved }
}

/** The paths in each stash that the command made, dropped or may have applied. */
async function listStashedPaths(root: string, former: Snapshot, now: Snapshot, command: string) {
  const stashes = [...new Set([...former.stashes, ...now.stashes])].filter(
    (id) => APPLIES_STASH.test(command) || former.stashes.includes(id) !== now.stashes.includes(id),
  )
  const lists = stashes.map(async (id) => {
    const untracked = await findCommit(root, `${id}^3`)
    return [
      ...(await diffTrees(root, `${id}^1`, id)),
      ...(await diffWithParent(root, `${id}^2`)),
      ...(untracked ? await listTree(root, untracked) : []),
    ]
  })
  return new Set((await Promise.all(lists)).flat().map(({ path }) => path))
}
