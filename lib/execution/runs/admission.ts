import type { Binding } from '#schemas/binding'
import type { ModuleList } from '#schemas/modules'
import { evidence, Refusal } from '../../base/errors.ts'
import { askSpecs } from '../../cli/call.ts'
import { BINDING, readBinding } from '../../kernel/binding.ts'
import { lock } from '../../kernel/locks.ts'
import type { Run } from './run.ts'

export interface Admission extends Disposable {
  binding: Binding
}

/** Lets a run into its workspace, alone. The workspace is its own until the admission is disposed of. */
export async function admit(run: Run, modules: string[], waitSeconds: number): Promise<Admission> {
  const { project } = run
  const binding = requireBinding(project.root)
  const { workspace } = binding
  run.binding = binding
  run.modules = modules.length > 0 ? modules : binding.modules
  run.step('entering the workspace', 'workspace')
  const held = await lock(project, `workspaces/${workspace}`, {
    holder: `concorde run ${run.name} ${run.id}`,
    task: workspace,
    waitSeconds,
    busy: 'workspace_busy',
    signal: run.cancel,
  })
  try {
    if (readBinding(project.root)?.traces !== binding.traces) throw retired(workspace)
    run.modules = await registeredModules(run, modules, binding)
    run.enter(binding)
    return { binding, ...held }
  } catch (error) {
    held[Symbol.dispose]()
    throw error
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

/** The named Modules, or else those of the binding that the Specs still have. */
async function registeredModules(run: Run, named: string[], binding: Binding): Promise<string[]> {
  const { modules } = await askSpecs<ModuleList>(run.project.root, 'modules', { modules: named })
  if (named.length > 0) return [...new Set(named)]
  const isRegistered = (wanted: string) => modules.some(({ id }) => id === wanted)
  const removed = binding.modules.filter((id) => !isRegistered(id))
  run.evidence.push(...removed.map((id) => evidence('removed-module', id, 'no longer registered')))
  if (removed.length < binding.modules.length) return binding.modules.filter(isRegistered)
  throw new Refusal({
    code: 'modules_removed',
    detail: `none of the workspace's Modules is registered any more: ${removed.join(', ')}`,
    remedy: 'Name the Modules to work on with --modules.',
  })
}
