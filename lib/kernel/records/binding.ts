import { dirname, join } from 'node:path'
import bindingShape, { type Binding } from '#schemas/binding'
import type { TaskRecord } from '#schemas/task'
import { Refusal } from '../../base/errors/refusal.ts'
import { replaceJson } from '../../base/files/files.ts'
import { readRecord, unlessDamaged } from '../../base/files/stored.ts'
import { BINDING } from '../../base/project/file-names.ts'
import { findProject, type Project } from '../../base/project/project.ts'
import { recordFolders, statePath } from '../../base/project/state-folders.ts'
import { readSoundRecord } from '../../base/recovery/task-backups.ts'

export { BINDING }

/** The binding of the worktree at `root`, or undefined if it is not a task worktree. */
export function readBinding(root: string): Binding | undefined {
  const file = join(root, BINDING)
  const binding = readRecord(file, bindingShape, 'binding_invalid')
  if (!binding) return restoreBinding(root)
  if (binding.root === root) return binding
  throw new Refusal({
    code: 'binding_misplaced',
    detail: `this binding was made for ${binding.root}, but lies in ${root}`,
    remedy: 'Move the worktree back, or delete the copied file.',
    location: { path: file },
  })
}

/** The task whose worktree `root` is, for a trace. Whoever needs the binding reports a damaged one. */
export function findWorkspaceName(root: string): string | undefined {
  return unlessDamaged(() => readBinding(root))?.workspace
}

export function writeBinding(project: Project, record: TaskRecord): Binding {
  const binding = buildBinding(project, record)
  replaceJson(join(record.worktree, BINDING), binding)
  return binding
}

export function buildBinding(project: Project, record: TaskRecord): Binding {
  const { id, goal, modules, allow, branch, worktree, base_commit } = record
  return {
    schema_version: 2,
    workspace: id,
    root: worktree,
    branch,
    base_commit,
    goal,
    modules,
    allow,
    traces: join(statePath(project, 'tasks'), id, 'workspace'),
    concorde: join(project.primary, '.concorde'),
  }
}

/** The Issues that the workspace's task is to resolve. */
export function listIssuesToResolve({ traces }: Binding): string[] {
  return readSoundRecord(join(dirname(traces), 'task.json'))?.resolves ?? []
}

/** `git clean -xdf` deletes a binding. The task's record has all that it held. */
function restoreBinding(root: string): Binding | undefined {
  const project = findProject(root)
  if (!project || project.primary === root) return undefined
  const record = recordFolders(project, 'tasks')
    .map((folder) => readSoundRecord(join(folder, 'task.json')))
    .find((each) => each?.worktree === root && each.state === 'open')
  return record && writeBinding(project, record)
}
