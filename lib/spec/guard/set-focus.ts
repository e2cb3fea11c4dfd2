import { realpathSync, rmSync } from 'node:fs'
import { join, relative, resolve } from 'node:path'
import { Refusal, usageError } from '../../base/errors/refusal.ts'
import { futureRealPath, replaceJson, statIfPresent } from '../../base/files/files.ts'
import { isWithin, sortedByBytes } from '../../base/files/paths.ts'
import { unlessDamaged } from '../../base/files/stored.ts'
import { GUARDED_AGENTS } from '../../base/programs/agent-hooks.ts'
import { hasHooks } from '../../base/programs/has-hooks.ts'
import { type Focus, readFocus } from '../../base/project/focus.ts'
import { followFormerIds } from '../../base/project/former-ids.ts'
import { focusFile } from '../../base/project/git-folders.ts'
import { allowedPaths } from '../../cli/allow.ts'
import { openSpecs } from '../load/specs.ts'
import { findModulesAt, type Place } from '../promises/named-module.ts'
import { respell } from './boundary/locate.ts'

export const NO_FOCUS: Focus = { modules: [], allow: [], task: null }

export interface FocusChange {
  names: string[]
  allow: string[]
  add: boolean
}

export async function setFocus(place: Place, { names, allow, add }: FocusChange): Promise<Focus> {
  const { root } = place
  refuseInTask(root)
  const former = (add || names.length === 0 ? readFocus(root) : undefined) ?? NO_FOCUS
  if (names.length + former.modules.length === 0) {
    throw usageError('there is no focus to add to', 'Name a path or a Module too.')
  }
  const modules = new Set(names.length > 0 ? [] : former.modules)
  if (names.length > 0) {
    const specs = await openSpecs(root)
    // A Module that cannot be read might own the path.
    specs.faults.refuse()
    for (const id of followFormerIds(former.modules, specs.registry.value.modules)) {
      if (specs.modules.has(id)) modules.add(id)
    }
    for (const name of names) {
      for (const id of await findModulesAt(specs, place, toRealPath(place, name))) modules.add(id)
    }
  }
  const focus = {
    modules: sortedByBytes(modules),
    allow: allowedPaths([...former.allow, ...allow]),
  }
  replaceJson(focusFile(root), { schema_version: 1, ...focus })
  return { ...focus, task: null }
}

export function clearFocus(root: string): Focus {
  refuseInTask(root)
  rmSync(focusFile(root), { force: true, recursive: true })
  return NO_FOCUS
}

/** Without hooks a focus does nothing, and nothing else would say so. */
export function adviseOnHooks(root: string): string | undefined {
  if (GUARDED_AGENTS.some((agent) => hasHooks(root, agent))) return undefined
  return "No agent has the guard's hooks here yet. Add them with: concorde setup --agents claude"
}

function refuseInTask(root: string): void {
  const task = unlessDamaged(() => readFocus(root))?.task
  if (!task) return
  throw new Refusal({
    code: 'outside_task',
    detail: `this is the worktree of the task ${task}, whose Modules are the focus`,
    remedy: `Change them with: concorde task amend ${task} --modules ID,…`,
  })
}

/** Only a path through a link, or in another letter case, is changed. So a Module's name stays one. */
function toRealPath({ root, folder }: Place, name: string): string {
  const typed = resolve(realpathSync(folder), name)
  const real = futureRealPath(typed)
  if (!statIfPresent(typed) || real === root || !isWithin(real, root)) return name
  const spelt = join(root, respell(root, relative(root, real)))
  return spelt === typed ? name : spelt
}
