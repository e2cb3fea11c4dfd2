import type { WorkerRound } from '#schemas/worker-round'
import { sortedByBytes } from '../../base/files/paths.ts'

/** The net change that these rounds applied to the worktree, according to their audits. */
export function sumAppliedChanges(rounds: WorkerRound[]) {
  const audits = rounds.flatMap(({ audit }) => (audit?.applied ? audit : []))
  const files = new Map<string, { existed: boolean; exists: boolean }>()
  for (const { changed, added, deleted } of audits) {
    const [isNew, isGone] = [new Set(added), new Set(deleted)]
    for (const path of changed) {
      files.set(path, {
        existed: files.get(path)?.existed ?? !isNew.has(path),
        exists: !isGone.has(path),
      })
    }
  }
  const pathsThat = (existed: boolean, exists: boolean) =>
    sortedByBytes(
      [...files].flatMap(([path, file]) =>
        file.existed === existed && file.exists === exists ? path : [],
      ),
    )
  return {
    added: pathsThat(false, true),
    modified: pathsThat(true, true),
    deleted: pathsThat(true, false),
    refused: sortedByBytes(new Set(audits.flatMap((audit) => audit.refused_deletions))),
  }
}
