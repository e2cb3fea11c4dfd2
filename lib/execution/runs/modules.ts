import { asRefusal, evidence, passedOn, Refusal } from '../../base/errors/refusal.ts'
import { readKnownModules } from '../../base/project/known-modules.ts'
import { callCommand } from '../../cli/call.ts'
import type { Run } from './run.ts'

/**
 * The Modules given with --modules, or else the task's Modules under their present ids. An Operation fails
 * without valid Specs, because its worker needs a grant. A command such as task-validation goes on,
 * because it is meant to report broken Specs.
 */
export async function resolveModules(run: Run, named: string[]): Promise<string[]> {
  const wanted = [...new Set(run.modules)]
  const isCommand = run.kind === 'command'
  const asked = callCommand(run.project, 'modules', { modules: named }).then(({ result }) => result)
  const list = await asked.catch(asRefusal)
  if (list instanceof Refusal) {
    if (list.code === 'unknown_module') throw list
    if (isCommand) return wanted
    throw passedOn(list, `the Specs do not load: ${list.locatedDetail}`, 'specs_unloadable')
  }

  const isRegistered = (module: string) => list.modules.some(({ id }) => id === module)
  const removed = wanted.filter((id) => !isRegistered(id))
  run.evidence.push(...removed.map((id) => evidence('removed-module', id, 'no longer registered')))
  const successors = removed.length > 0 ? readKnownModules(run.project.root)?.successors : undefined
  const present = [...new Set(wanted.map((id) => successors?.get(id) ?? id))].filter(isRegistered)
  if (isCommand || present.length > 0) return present
  throw new Refusal({
    code: 'modules_removed',
    detail: `none of the task's Modules exists any more: ${removed.join(', ')}`,
    remedy: 'Add --modules ID. To list the ids: concorde modules --format tree',
  })
}
