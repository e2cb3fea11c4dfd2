/** The task as it stands now: its content, and the runs whose results are compared with that. */
import type { RunResult } from '#schemas/run-result'
import type { Source, SummaryChange } from '#schemas/task-summary'
import type { TraceTree } from '#schemas/trace-tree'
import { asRefusal, type Refusal } from '../../../base/errors/refusal.ts'
import { unlessDamaged } from '../../../base/files/stored.ts'
import { readCommit } from '../../../base/git/log.ts'
import { listRefs } from '../../../base/git/refs.ts'
import type { Project } from '../../../base/project/project.ts'
import { findWorktreeTree, listPathsChangedSince } from '../../../kernel/delivery/content.ts'
import { keptRefs } from '../../../kernel/kept/store.ts'
import { listRunFolders, resultIn } from '../../../kernel/records/runs.ts'
import { byStart, readTree } from '../../../kernel/traces/tree.ts'
import { diffTask } from '../../tasks/diff.ts'
import type { Task } from '../../tasks/record.ts'
import { isWorktree } from '../../tasks/uncommitted.ts'

export interface Subject extends Content {
  project: Project
  task: Task
  /** Oldest first. */
  runs: SubjectRun[]
  warnings: string[]
  onDamage(fault: Refusal): void
  /** Says whether the result of a run, which saw `tree`, is for the present content. */
  sourceOf(run: { id: string; at: string; tree: string | undefined }): Promise<Source>
}

export interface SubjectRun {
  name: string
  node: TraceTree
  /** Undefined while it runs, and after a kill. */
  result: RunResult | undefined
}

interface Content {
  /** Null if the task's commits are gone. */
  change: SummaryChange | null
  /** The task's worktree, or else the primary checkout. */
  root: string
  /** The commit that holds the content, if no worktree does. */
  at?: string
  tree?: string
}

export async function openSubject(project: Project, task: Task, name: string): Promise<Subject> {
  const warnings: string[] = []
  const onDamage = (fault: Refusal) => void warnings.push(fault.locatedDetail)
  const content = await readContent(project, task, name, warnings).catch((error): Content => {
    warnings.push(asRefusal(error).message)
    return { change: null, root: project.primary }
  })
  const changesSince = new Map<string, Promise<string[] | undefined>>()
  return {
    ...{ project, task, warnings, onDamage, ...content },
    runs: listRuns(project, task, onDamage),
    async sourceOf({ id: run, at, tree }) {
      if (!tree || !content.tree) return { run, at, freshness: 'unknown', changed_since: null }
      if (!changesSince.has(tree)) {
        changesSince.set(tree, listPathsChangedSince(content.root, tree, content.tree))
      }
      const changed = (await changesSince.get(tree)) ?? null
      const freshness = changed?.length === 0 ? 'current' : 'outdated'
      return { run, at, freshness, changed_since: changed }
    },
  }
}

async function readContent(
  project: Project,
  task: Task,
  name: string,
  warnings: string[],
): Promise<Content> {
  const { worktree, closed } = task.record
  const hasWorktree = !closed && isWorktree(worktree)
  if (!closed && !hasWorktree) {
    warnings.push("the task's worktree is gone, so only its committed work is shown")
  }
  const kept = await findKeptWork(project, task)
  const [diff, worktreeTree] = await Promise.all([
    diffTask(project, name, kept?.commit),
    hasWorktree ? findWorktreeTree(worktree) : undefined,
  ])
  const { base, head, modules, unowned } = diff
  warnings.push(...diff.warnings)
  const committed = await readCommit(project.primary, head)
  const tree = hasWorktree ? worktreeTree : (kept ?? committed).tree
  const change = { base, head, uncommitted: tree !== committed.tree, modules, unowned }
  if (hasWorktree) return { change, root: worktree, tree }
  return { change, root: project.primary, at: kept?.commit ?? head, tree }
}

/** Closing a task saves its uncommitted files as a commit, which is all the work of many a failed task. */
async function findKeptWork({ primary }: Project, { record: { closed, id } }: Task) {
  if (!closed || closed.outcome === 'merged') return undefined
  for (const ref of await listRefs(primary, `${keptRefs(primary)}${closed.history}/`)) {
    const commit = await readCommit(primary, ref)
    if (commit.message.includes(`keep the uncommitted work of ${id}`)) return commit
  }
  return undefined
}

function listRuns(project: Project, task: Task, onDamage: Subject['onDamage']): SubjectRun[] {
  return listRunFolders(task.workspaceFolder)
    .map((folder) => readTree(project, folder))
    .sort(byStart)
    .map((node) => {
      const result = unlessDamaged(() => resultIn(node.path), onDamage)
      const { operation, command } = node.metadata
      return { name: String(operation ?? command ?? result?.name ?? 'run'), node, result }
    })
}
