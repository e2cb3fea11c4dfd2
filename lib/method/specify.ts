import type { ProposedDocument, SpecifyClaim } from '#schemas/specify-claim'
import type { SpecifyOutput } from '#schemas/specify-output'
import type { WorkerRound } from '#schemas/worker-round'
import { asRefusal, evidence, type Link, Refusal } from '../base/errors/refusal.ts'
import { sortedByBytes } from '../base/files/paths.ts'
import { count, listed } from '../base/text/text.ts'
import { callCommand } from '../cli/call.ts'
import { Blocked } from '../execution/runs/ending.ts'
import type { Run } from '../execution/runs/run.ts'
import { worktreePath } from '../harness/worker/result.ts'
import { addDocuments } from '../spec/edit/add-documents.ts'
import { filesOf } from '../spec/load/model.ts'
import { appliedChanges } from './applied.ts'
import { itemOf, type SpecState } from './spec-changes.ts'

/** The documents that a worker lacks, if that is why it has stopped. */
export function documentsWanted(run: Run, { status, worker }: WorkerRound): ProposedDocument[] {
  const proposed = status === 'blocked' ? claimOf(worker)?.proposed_documents : undefined
  return (proposed ?? []).map((each) => ({
    ...each,
    path: worktreePath(run.project.root, each.path),
  }))
}

/** Makes them as stubs, since a grant covers only documents that exist. */
export async function provide(run: Run, wanted: ProposedDocument[], round: WorkerRound) {
  try {
    const foreign = wanted.filter(({ module }) => !run.modules.includes(module))
    if (foreign.length > 0) throw notOurs(foreign)
    await addDocuments(run.project.root, wanted)
  } catch (error) {
    const cause = asRefusal(error)
    throw new Blocked({
      code: 'worker_blocked',
      reason: 'decision',
      detail: `the worker needs new documents, and the host cannot make them (${cause.code})`,
      remedy: cause.fields.remedy,
      causes: [cause, round.error as Link],
    })
  }
  run.evidence.push(...wanted.map(({ path, module }) => evidence('stub', path, module)))
}

export async function specifyOutput(
  { project }: Run,
  work: { intent: string; rounds: WorkerRound[]; stubs: ProposedDocument[]; state: SpecState },
): Promise<SpecifyOutput> {
  const { intent, rounds, stubs, state } = work
  const { added, modified, deleted } = appliedChanges(rounds)
  const made = stubs.flatMap(filesOf)
  const paths = [...added, ...modified, ...deleted]
  const impact =
    paths.length > 0 &&
    (await callCommand(project, 'impact', { paths })
      .then(({ result }) => result)
      .catch(() => {}))
  const last = rounds.at(-1)?.worker
  return {
    intent,
    summary: last?.summary ?? '',
    changed_documents: modified.filter((path) => !made.includes(path)),
    created_documents: sortedByBytes([...added, ...made].filter((path) => !deleted.includes(path))),
    deleted_documents: deleted.filter((path) => !made.includes(path)),
    promise_changes: claimOf(last)?.promise_changes ?? [],
    proposed_documents: [...stubs, ...(claimOf(last)?.proposed_documents ?? [])],
    affected_modules: impact ? impact.modules : [],
    validation: {
      new_errors: state.fresh.map(itemOf),
      pre_existing_errors: state.old.map(itemOf),
      warnings: state.warnings.map(itemOf),
    },
  }
}

export function specifySummary(output: SpecifyOutput): string {
  const { changed_documents, created_documents, deleted_documents, validation } = output
  const { length } = [...changed_documents, ...created_documents, ...deleted_documents]
  const earlier = validation.pre_existing_errors.length
  return `${count(length, 'Spec file')} changed, with no new error${earlier > 0 ? `; ${earlier} were there before` : ''}`
}

function claimOf(worker: WorkerRound['worker'] | undefined): SpecifyClaim | undefined {
  return (worker?.output ?? undefined) as SpecifyClaim | undefined
}

function notOurs(documents: ProposedDocument[]): Refusal {
  const modules = listed([...new Set(documents.map(({ module }) => module))])
  return new Refusal({
    code: 'outside_modules',
    reason: 'permission',
    detail: `the run does not work on ${modules}`,
    remedy: 'If the change belongs there, run specify with --modules for those too.',
  })
}
