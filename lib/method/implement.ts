import type { CheckRun } from '#schemas/check-report'
import type { ImplementClaim } from '#schemas/implement-claim'
import type { ImplementOutput } from '#schemas/implement-output'
import type { WorkerRound } from '#schemas/worker-round'
import { Refusal } from '../base/errors.ts'
import { count } from '../base/text.ts'
import { appliedChanges } from './applied.ts'
import { allPassed, outcomeOf } from './check-steps.ts'

export function implementOutput(
  goal: string,
  rounds: WorkerRound[],
  report?: CheckRun,
): ImplementOutput {
  const changes = appliedChanges(rounds)
  const claim = rounds.at(-1)?.worker
  return {
    goal,
    summary: claim?.summary ?? '',
    changed_files: changes.modified,
    created_files: changes.added,
    deleted_files: changes.deleted,
    refused_deletions: changes.refused,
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
  return `${files} changed in ${count(rounds, 'round')}; ${allPassed(checks)}`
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
