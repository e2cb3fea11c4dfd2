/** Gathers what a reviewer needs to know of a task. It runs no check and no model, and changes no record. */
import type { TaskRecord } from '#schemas/task'
import type { SummaryUsage, TaskSummary } from '#schemas/task-summary'
import type { Usage } from '#schemas/trace'
import type { TraceTree } from '#schemas/trace-tree'
import { sum } from '../../base/collections.ts'
import { unlessDamaged } from '../../base/files/stored.ts'
import type { Project } from '../../base/project/project.ts'
import { forPublication } from '../../base/secrets/publication.ts'
import { includeWorktree } from '../../base/secrets/scope.ts'
import { readAcceptances } from '../../kernel/delivery/acceptances.ts'
import { sumUsage } from '../../kernel/records/usage.ts'
import { readProposal } from '../../kernel/traces/proposal.ts'
import { readWholeTree } from '../../kernel/traces/task-tree.ts'
import { sumTokensIn } from '../../kernel/traces/words.ts'
import { requireTask } from '../tasks/record.ts'
import { readCurrentState } from '../tasks/state.ts'
import { listAttention } from './attention/attention.ts'
import { readBlockers, readChecksAndProof, readMerge } from './facts/checks.ts'
import { listQuestions, listWork, readIssues, readReview } from './facts/claims.ts'
import { findNewDependencies, listChangedPromises } from './facts/specs.ts'
import { openSubject, type Subject } from './facts/subject.ts'
import { formatHeadline } from './words/headline.ts'
import { plainText, type SummaryFacts } from './words/phrase.ts'

export async function summarizeTask(project: Project, name: string): Promise<TaskSummary> {
  const task = requireTask(project, name)
  includeWorktree(task.record.worktree)
  const found = await gatherFacts(await openSubject(project, task, name))
  // The summary leaves this machine, as the text of a pull request.
  const facts = forPublication(project, found, [task.record.worktree])
  const attention = listAttention(facts).map((each) => ({ ...each, text: plainText(each.text) }))
  return { ...facts, headline: formatHeadline(facts), attention }
}

async function gatherFacts(subject: Subject): Promise<SummaryFacts> {
  const { project, task, change, warnings, onDamage } = subject
  const proposal = unlessDamaged(() => readProposal(project, task.folder), onDamage)
  const runs = [
    ...(proposal ? [{ name: 'locate', node: proposal, result: undefined }] : []),
    ...subject.runs,
  ]
  const { id, goal, modules, branch, closed, resolves } = task.record
  const [state, { checks, proof, scenarios }, dependencies, issues, blockers] = await Promise.all([
    readCurrentState(project, task),
    readChecksAndProof(subject),
    findNewDependencies(subject),
    readIssues(subject),
    readBlockers(subject),
  ])
  const promises = await listChangedPromises(subject, scenarios)
  // A scenario that the change rewords is listed with the promises.
  if (proof) proof.broken = proof.broken.filter(({ id }) => !promises?.some((it) => it.id === id))
  return {
    task: id,
    state,
    closed: closed && { outcome: closed.outcome, note: closed.note, at: closed.at },
    goal,
    modules,
    branch,
    evidence: {
      ...{ change, promises, proof, dependencies, checks, blockers },
      merge: readMerge(subject),
      runs: runs.map(({ name, node, result }) => ({
        run: node.id,
        name,
        status: node.status,
        error: node.error?.code ?? null,
        confinement: result?.confinement,
        seconds: node.duration_seconds,
        cost_usd: node.rolled_up.cost_usd,
      })),
      usage: sumUpUsage(
        task.record,
        runs,
        sumUsage([readWholeTree(project, task.folder).rolled_up]),
      ),
    },
    claims: { work: listWork(subject), review: await readReview(subject, issues) },
    accepted: unlessDamaged(() => readAcceptances(task.workspaceFolder), onDamage) ?? [],
    questions: listQuestions(subject),
    issues: resolves.map((id) => {
      const { title = null, status = null } = issues.get(id) ?? {}
      return { id, title, status }
    }),
    warnings: [...new Set(warnings)],
  }
}

function sumUpUsage(
  record: TaskRecord,
  runs: { node: TraceTree }[],
  rolled_up: Usage,
): SummaryUsage {
  const end = record.closed ? Date.parse(record.closed.at) : Date.now()
  return {
    cost_usd: rolled_up.cost_usd,
    tokens_in: sumTokensIn(rolled_up),
    tokens_out: rolled_up.tokens_out,
    run_seconds: Number(sum(runs.map(({ node }) => node.duration_seconds ?? 0)).toFixed(3)),
    open_seconds: Math.max(0, end - Date.parse(record.created_at)) / 1000 || 0,
  }
}
