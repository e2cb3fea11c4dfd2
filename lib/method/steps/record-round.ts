import { join } from 'node:path'
import type { WorkerRound } from '#schemas/worker-round'
import { evidence } from '../../base/errors/refusal.ts'
import { count, listed } from '../../base/text/text.ts'
import type { Run } from '../../execution/runs/run.ts'

/**
 * Adds a round's model, transcript and audit to the run's evidence. The worker's own claim is
 * stored separately.
 */
export function recordRound(run: Run, id: string, round: WorkerRound): void {
  const { worker_run, model, audit, worker, folder } = round
  run.worker = worker ?? run.worker
  if (round.round === 1) {
    run.workerRuns.push(worker_run)
    const setting = `${id} on ${model.backend}, reasoning ${model.reasoning ?? 'by default'}`
    run.evidence.push(
      evidence('worker-model', model.model, setting),
      evidence('transcript', join(folder, 'transcript.jsonl')),
    )
  }
  if (!audit) return
  const facts = `${audit.verdict}, ${count(audit.changed.length, 'changed path')}, ${audit.applied ? '' : 'not '}applied`
  const dropped =
    audit.dropped.length > 0
      ? `; ${count(audit.dropped.length, 'new path')} dropped: ${listed(audit.dropped, 5)}`
      : ''
  run.evidence.push(
    evidence(
      'audit',
      join(roundFolder(round), 'audit.json'),
      `round ${round.round}: ${facts}${dropped}`,
    ),
  )
  if (!audit.replaced) return
  const { folder: kept, paths } = audit.replaced
  run.evidence.push(
    evidence('files', kept, `the earlier, uncommitted content of ${listed(paths, 5)}`),
  )
}

export function roundFolder({ folder, round }: WorkerRound): string {
  return join(folder, 'rounds', `${round}`)
}
