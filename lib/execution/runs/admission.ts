import type { Binding } from '#schemas/binding'
import { asRefusal, passedOn, Refusal } from '../../base/errors.ts'
import { BINDING, readBinding } from '../../kernel/binding.ts'
import { lock } from '../../kernel/locks.ts'
import { folderFor } from './folder.ts'
import { admissibleInput } from './inputs.ts'
import { registeredModules } from './modules.ts'
import type { Job } from './parameters.ts'
import type { Run } from './run.ts'

export interface Admission extends Disposable {
  binding: Binding
}

/** Lets a run into its workspace, alone. The workspace is its own until the admission is disposed of. */
export async function admit(run: Run, job: Job): Promise<Admission> {
  const { project } = run
  const { modules, input, wait: waitSeconds = 0 } = job.input
  const binding = requireBinding(project.root)
  const { workspace } = binding
  run.binding = binding
  run.modules = modules.length > 0 ? modules : binding.modules
  run.step('entering the workspace', 'workspace')
  const held = await lock(project, `workspaces/${workspace}`, {
    holder: `concorde ${job.words} ${run.id}`,
    task: workspace,
    waitSeconds,
    busy: 'workspace_busy',
    signal: run.cancel,
  })
  try {
    if (readBinding(project.root)?.traces !== binding.traces) throw retired(workspace)
    run.modules = await registeredModules(run, modules)
    run.inputs = [...new Set(input)].map((id) => admissibleInput(run, id))
    enter(run, folderFor(job, run.id, binding))
    return { binding, ...held }
  } catch (error) {
    held[Symbol.dispose]()
    throw error
  }
}

function enter(run: Run, folder: string): void {
  try {
    run.enter(folder)
  } catch (error) {
    throw passedOn(
      asRefusal(error),
      `the run's folder ${folder} cannot be made`,
      'run_store_unwritable',
    )
  }
}

function requireBinding(root: string): Binding {
  const binding = readBinding(root)
  if (binding) return binding
  throw new Refusal({
    code: 'binding_required',
    detail: `${root} is no task's workspace: it has no ${BINDING}`,
    remedy:
      'Open a task with: concorde task open NAME --goal TEXT --modules ID, and run this in its worktree.',
  })
}

function retired(workspace: string): Refusal {
  const detail = `the workspace ${workspace} was closed while this run waited for it`
  return new Refusal({
    code: 'workspace_retired',
    reason: 'environment',
    detail,
    remedy: 'Open a new task.',
  })
}
