import { existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import type { DoctorFinding } from '#schemas/doctor'
import type { TaskRecord, TaskState } from '#schemas/task'
import { listIfPresent, realPathIfPresent } from '../../base/files/files.ts'
import { listPrunableWorktrees } from '../../base/git/worktrees.ts'
import { findLockHolder } from '../../base/locks/holders.ts'
import { PARTS } from '../../base/parts.ts'
import { WORKTREES } from '../../base/project/file-names.ts'
import type { Project } from '../../base/project/project.ts'
import { statePath } from '../../base/project/state-folders.ts'
import { projectIn, topOfWorktree } from '../../base/project/subfolder.ts'
import { count, shellCommand } from '../../base/text/text.ts'
import { callCommand } from '../../cli/call.ts'
import { type CheckResult, type ProjectCheckContext, problem } from '../machine/check.ts'

const NO_RECORD = 'has no task.json'
const UNENDED: TaskState[] = ['open', 'active', 'delivered', 'merging']

export async function checkMerges({ project }: ProjectCheckContext): Promise<CheckResult> {
  // Asked before and after, since a merge may begin or end while the records are read.
  const before = findLockHolder(project, 'merge')
  const { tasks } = await listTasks(project, ['merging'])
  const holder = findLockHolder(project, 'merge') ?? before
  const findings = tasks
    .filter(({ id }) => id !== holder?.task)
    .map(({ id }) => {
      const detail = `the merge of ${id} was interrupted, and nothing else can merge meanwhile`
      const fix = `In ${project.primary}, finish it with: concorde task merge ${id} --resume, or undo it with --abort.`
      return problem('merge_incomplete', detail, fix)
    })
  if (findings.length > 0) return { findings }
  return { summary: tasks[0] ? `${tasks[0].id} is being merged now` : 'none is unfinished' }
}

export async function checkWorktrees({
  project,
  parts,
}: ProjectCheckContext): Promise<CheckResult> {
  const { tasks, warnings } = parts.includes('coordination')
    ? await listTasks(project, UNENDED)
    : { tasks: [], warnings: [] }
  const gone = await listPrunableWorktrees(project.primary)
  const folders = listIfPresent(join(project.primary, WORKTREES))
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => join(project.primary, WORKTREES, name))
  const topOf = (worktree: string) => topOfWorktree(worktree, project.primary)
  const used = tasks.flatMap(({ worktree, merging }) => [
    topOf(worktree),
    topOf(worktree) + (merging?.worktree_suffix ?? ''),
  ])
  const inUse = new Set(used.map((folder) => realPathIfPresent(folder)))
  const findings = [
    ...warnings.filter((line) => line.endsWith(NO_RECORD)).map(folderWithoutRecord),
    ...tasks
      .filter(({ worktree }) => !existsSync(worktree))
      .map((task) => missingWorktree(project, task)),
    ...folders
      .filter((folder) => !inUse.has(realPathIfPresent(folder)) && !isInUse(project, folder))
      .map((folder) => unusedWorktree(project, folder)),
    ...gone
      .filter((path) => !tasks.some(({ worktree }) => topOf(worktree) === path))
      .map((path) => prunableWorktree(project, path, folders)),
  ]
  return findings.length > 0
    ? { findings }
    : { summary: `${count(tasks.length, 'task')}, no leftover` }
}

async function listTasks({ primary }: Project, state: TaskState[]) {
  const warnings: string[] = []
  // With all parts, since the receipt that names them may be what is broken.
  const caller = {
    root: primary,
    parts: PARTS,
    onMessage: (text: string) => warnings.push(...text.split('\n')),
  }
  return { tasks: await callCommand(caller, 'task list', { state }), warnings }
}

/** Whether a running Operation uses the folder, or a task that is being opened or is reported separately. */
function isInUse(project: Project, folder: string): boolean {
  const name = basename(folder)
  if (existsSync(join(statePath(project, 'tasks'), name))) return true
  return findLockHolder(project, `runs/${name.replace(/^unbound-/, '')}`) !== null
}

/** The check `records` reports a task whose record is there but damaged. */
function folderWithoutRecord(line: string): DoctorFinding {
  const fix =
    "Put the record back. Or move the task's folder out of the project, which keeps its logs and patches."
  return problem('record_unreadable', line.replace(/^warning: /, ''), fix)
}

function missingWorktree(
  { primary }: Project,
  { id, worktree, branch }: TaskRecord,
): DoctorFinding {
  const usual = projectIn(join(primary, WORKTREES, id), primary)
  if (existsSync(usual)) {
    const fix = 'Move it back. Or save what is uncommitted in it, and delete it.'
    return problem(
      'worktree_moved',
      `the worktree of ${id} has moved from ${worktree} to ${usual}`,
      fix,
    )
  }
  const fix = `If it was moved, move it back. Else go on in a new task, opened with --base ${branch}, and end this one with: concorde task close ${id} --completed --note NOTE`
  return problem('worktree_missing', `the worktree of the task ${id} is gone: ${worktree}`, fix)
}

function unusedWorktree({ primary }: Project, folder: string): DoctorFinding {
  const isWorktree = existsSync(join(folder, '.git'))
  const removal = isWorktree ? ['git', '-C', primary, 'worktree', 'remove'] : ['rm', '-r']
  const fix = `Save what you need of it, and remove it with: ${shellCommand([...removal, folder])}`
  return problem('worktree_leftover', `${folder} belongs to no open task or running Operation`, fix)
}

function prunableWorktree({ primary }: Project, path: string, folders: string[]): DoctorFinding {
  // Pruning one that has only moved with the project would cut it off from its index.
  const moved = folders.find((folder) => folder !== path && basename(folder) === basename(path))
  const fix = shellCommand([
    'git',
    '-C',
    primary,
    'worktree',
    ...(moved ? ['repair', moved] : ['prune']),
  ])
  return problem(
    'worktree_prunable',
    `Git lists the worktree ${path}, which is gone`,
    `Run: ${fix}`,
  )
}
