import type { CheckRun } from '#schemas/check-report'
import type { ImplementClaim } from '#schemas/implement-claim'
import type { ImplementOutput } from '#schemas/implement-output'
import type { WorkerRound } from '#schemas/worker-round'
import { Refusal } from '../base/errors.ts'
import { sortedByBytes } from '../base/paths.ts'
import { count } from '../base/text.ts'
import { outcomeOf } from './check-steps.ts'

/** What the rounds so far did to the worktree, taken together. */
export function implementOutput(
  goal: string,
  rounds: WorkerRound[],
  report?: CheckRun,
): ImplementOutput {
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
  const claim = rounds.at(-1)?.worker
  return {
    goal,
    summary: claim?.summary ?? '',
    changed_files: pathsThat(true, true),
    created_files: pathsThat(false, true),
    deleted_files: pathsThat(true, false),
    refused_deletions: sortedByBytes(new Set(audits.flatMap((audit) => audit.refused_deletions))),
    rounds: rounds.length,
    checks: report?.checks.map(outcomeOf) ?? [],
    addresses: (claim?.output as ImplementClaim | null)?.addresses ?? [],
  }
}

export function implementSummary({
  changed_files,
  created_files,
  deleted_files,
  rounds,
  checks,
}: ImplementOutput): string {
  const files = count(changed_files.length + created_files.length + deleted_files.length, 'file')
  const verified =
    checks.length === 0 ? 'no check applies' : `${count(checks.length, 'check')} passed`
  return `${files} changed in ${count(rounds, 'round')}; ${verified}`
}

export function stillFailing({ error }: CheckRun, rounds: number): Refusal {
  return new Refusal({
    code: 'checks_failed',
    reason: 'exhausted',
    detail: `after ${count(rounds, 'round')}, ${error?.detail}`,
    remedy:
      "The worker's changes are in the worktree. Run implement again with a sharper goal or more --rounds.",
    causes: error?.causes,
  })
}
