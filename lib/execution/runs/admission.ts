import type { Binding } from '#schemas/binding'
import { asRefusal, passedOn, Refusal } from '../../base/errors/refusal.ts'
import { lock } from '../../base/locks/lock.ts'
import { BINDING, readBinding } from '../../kernel/records/binding.ts'
import { folderFor } from './folder.ts'
import { admissibleInput } from './inputs.ts'
import { registeredModules } from './modules.ts'
import type { Job } from './parameters.ts'
import type { Run } from './run.ts'
import { checkOut } from './unbound-checkout.ts'

/** What a run holds while it works. `held` is let go after the result is saved, the checkout before. */
export interface Admission {
  held?: Disposable
  removeCheckout?(): Promise<void>
}

/** Lets a run into its workspace, alone, or gives it a checkout of its own. */
export async function admit(run: Run, job: Job): Promise<Admission> {
  const { modules, input } = job.input
  const binding = readBinding(run.project.root)
  if (!binding && !job.mayBeUnbound) throw bindingRequired(run.project.root)
  run.binding = binding
  run.modules = modules.length > 0 ? modules : (binding?.modules ?? [])
  if (run.modules.length === 0) throw modulesRequired()

  const admission = binding ? await occupy(run, job, binding) : await checkOut(run)
  try {
    run.modules = await registeredModules(run, modules)
    run.inputs = [...new Set(input)].map((id) => admissibleInput(run, id))
    if (!run.rehearsal) enter(run, folderFor(job, run.id, binding))
    return admission
  } catch (error) {
    admission.held?.[Symbol.dispose]()
    await admission.removeCheckout?.()
    throw error
  }
}

async function occupy(run: Run, job: Job, { workspace, traces }: Binding): Promise<Admission> {
  if (run.rehearsal) return {}
  run.step('entering the workspace', 'workspace')
  const held = await lock(run.project, `workspaces/${workspace}`, {
    holder: `concorde ${job.words} ${run.id}`,
    task: workspace,
    waitSeconds: job.input.wait ?? 0,
    busy: 'workspace_busy',
    signal: run.signal,
  })
  try {
    if (readBinding(run.project.root)?.traces === traces) return { held }
    throw retired(workspace)
  } catch (error) {
    held[Symbol.dispose]()
    throw error
  }
}

function enter(run: Run, folder: string): void {
  try {
    run.enter(folder)
  } catch (error) {
    const detail = `the run's folder ${folder} cannot be made`
    throw passedOn(asRefusal(error), detail, 'run_store_unwritable')
  }
}

function bindingRequired(root: string): Refusal {
  return new Refusal({
    code: 'binding_required',
    detail: `${root} is no task's workspace: it has no ${BINDING}`,
    remedy:
      "Run this in a task's worktree, or name that with --root DIR. Open a task with: concorde task open NAME --goal TEXT --modules ID",
  })
}

function modulesRequired(): Refusal {
  return new Refusal({
    code: 'invalid_input',
    detail: 'outside a task, nothing says which Modules to work on',
    remedy: 'Name them with --modules. They are listed by: concorde modules --format tree',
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
