/** Records what the worker of `run general` changed in the worktree. */
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import type { ObservedChange } from '#schemas/general-output'
import type { WorkerRound } from '#schemas/worker-round'
import { replaceFile } from '../../base/files/files.ts'
import { compareBytes } from '../../base/files/paths.ts'
import { readBlobs } from '../../base/git/objects.ts'
import { createPatch } from '../../base/git/patches.ts'
import type { Run } from '../../execution/runs/run.ts'
import { rethrowAs } from '../../kernel/delivery/failure.ts'
import { writeWorktreeTree } from '../../kernel/delivery/snapshot.ts'
import { sumAppliedChanges } from '../steps/applied-changes.ts'

const unobservable = rethrowAs(
  'change_unobservable',
  'Git could not record what the worker changes',
)

/**
 * Takes a snapshot of the worktree. Returns a function that saves the diff from it to the state
 * after some rounds.
 */
export async function snapshotWorktree({ project: { root }, folder }: Run) {
  const start = await writeWorktreeTree(root).catch(unobservable)
  const recordChange = async (rounds: WorkerRound[]) => {
    const applied = sumAppliedChanges(rounds)
    const files = (['added', 'modified', 'deleted'] as const)
      .flatMap((change) => applied[change].map((path) => ({ path, change })))
      .sort((left, right) => compareBytes(left.path, right.path))
    const change: ObservedChange = {
      files,
      diff: join(folder, 'change.diff'),
      before: join(folder, 'before'),
    }
    const paths = files.map(({ path }) => path)
    const trees: [string, string] = [
      start,
      paths.length > 0 ? await writeWorktreeTree(root) : start,
    ]
    replaceFile(change.diff, await createPatch(root, trees, paths, { binary: true }))
    const originals = await readBlobs(
      root,
      paths.map((path) => `${start}:${path}`),
    )
    mkdirSync(change.before)
    for (const [index, path] of paths.entries()) {
      if (originals[index]) replaceFile(join(change.before, path), originals[index])
    }
    return { change, diff: await createPatch(root, trees, paths) }
  }
  return (rounds: WorkerRound[]) => recordChange(rounds).catch(unobservable)
}
