import { realpathSync, rmSync } from 'node:fs'
import { join, relative, resolve } from 'node:path'
import { Refusal, usageError } from '../../base/errors/refusal.ts'
import { futureRealPath, replaceJson, statIfPresent } from '../../base/files/files.ts'
import { isWithin, sortedByBytes, withoutSlash } from '../../base/files/paths.ts'
import { unlessDamaged } from '../../base/files/stored.ts'
import { ROOT_TREE } from '../../base/ownership/ownership.ts'
import { GUARDED_AGENTS } from '../../base/programs/agent-hooks.ts'
import { hasHooks } from '../../base/programs/has-hooks.ts'
import { type Focus, readFocus } from '../../base/project/focus.ts'
import { followFormerIds } from '../../base/project/former-ids.ts'
import { focusFile } from '../../base/project/git-folders.ts'
import { listed, shellCommand } from '../../base/text/text.ts'
import { allowedPaths } from '../../cli/allow.ts'
import { allBindings } from '../grant/bindings.ts'
import type { Specs } from '../load/model.ts'
import { openSpecs } from '../load/specs.ts'
import { findModuleById, findModulesAt, type Place } from '../promises/named-module.ts'
import { respell } from './boundary/locate.ts'

export const NO_FOCUS: Focus = { modules: [], allow: [], task: null }

export interface FocusChange {
  names: string[]
  allow: string[]
  add: boolean
}

/** The notes say where the focus is not what the user may have meant. */
export async function setFocus(
  place: Place,
  { names, allow, add }: FocusChange,
): Promise<{ focus: Focus; notes: string[] }> {
  const { root } = place
  refuseInTask(root)
  const former = (add || names.length === 0 ? readFocus(root) : undefined) ?? NO_FOCUS
  if (names.length + former.modules.length === 0) {
    throw usageError('there is no focus to add to', 'Name a path or a Module too.')
  }
  for (const typed of allow) refusePathFromHere(place, typed)
  const notes: string[] = []
  const modules = new Set(names.length > 0 ? [] : former.modules)
  if (names.length > 0) {
    const specs = await openSpecs(root)
    // A Module that cannot be read might own the path.
    specs.faults.refuse()
    for (const id of followFormerIds(former.modules, specs.registry.value.modules)) {
      if (specs.modules.has(id)) modules.add(id)
    }
    for (const name of names) {
      const real = toRealPath(place, name)
      const ids = await findModulesAt(specs, place, real)
      for (const id of ids) modules.add(id)
      notes.push(...noteOtherExtent(specs, place, real, ids))
    }
  }
  const focus = {
    modules: sortedByBytes(modules),
    allow: allowedPaths([...former.allow, ...allow]),
  }
  replaceJson(focusFile(root), { schema_version: 1, ...focus })
  const missing = allowedPaths(allow).filter((path) => !statIfPresent(join(root, path)))
  if (missing.length > 0) notes.push(`Allowed, but not there yet: ${listed(missing)}`)
  return { focus: { ...focus, task: null }, notes }
}

export function clearFocus(root: string): Focus {
  refuseInTask(root)
  rmSync(focusFile(root), { force: true, recursive: true })
  return NO_FOCUS
}

/** Without hooks a focus does nothing, and nothing else would say so. */
export function adviseOnHooks(root: string): string | undefined {
  if (GUARDED_AGENTS.some((agent) => hasHooks(root, agent))) return undefined
  return "No agent has the guard's hooks here yet. Add them with: concorde setup --agents claude --no-checks"
}

/** A folder can be less than its Module. It can also hold more than the Module that is named after it. */
function noteOtherExtent(specs: Specs, place: Place, name: string, ids: string[]): string[] {
  const absolute = resolve(realpathSync(place.folder), name)
  const isFolder = isWithin(absolute, place.root) && statIfPresent(absolute)?.isDirectory()
  const [id] = ids
  if (!isFolder || absolute === place.root || !id || ids.length > 1) return []
  const folder = `${relative(place.root, absolute)}/`
  const closed = allBindings(specs).filter(({ open }) => !open)
  if (findModuleById(specs, name)) {
    const others = closed.filter(({ module, path }) => module !== id && isWithin(path, folder))
    if (others.length === 0) return []
    const command = shellCommand(['concorde', 'focus', `${name}/`])
    return [`That is the Module ${id} alone. For every Module in the folder, run: ${command}`]
  }
  const isPart = closed.some(
    ({ module, path }) =>
      module === id && path !== folder && (path === ROOT_TREE || isWithin(folder, path)),
  )
  const isBound = closed.some(({ module, path }) => module === id && path === folder)
  if (!isPart || isBound) return []
  const command = shellCommand(['concorde', 'module', 'split', id, name])
  return [
    `${folder} is only a part of ${id}, so the agent may also edit that Module's other files.`,
    `To make the folder a Module of its own, run: ${command}`,
  ]
}

/** `--allow` starts from the root, so that the command in a refusal works in any folder. The other paths do not. */
function refusePathFromHere({ root, folder }: Place, typed: string): void {
  const absolute = resolve(realpathSync(folder), typed)
  if (absolute === root || !isWithin(absolute, root)) return
  const fromRoot = relative(root, absolute)
  const isFromHere =
    /^\.{0,2}\//.test(typed) || (statIfPresent(absolute) && !statIfPresent(join(root, typed)))
  if (!isFromHere || join(root, fromRoot) === withoutSlash(join(root, typed))) return
  throw usageError(
    `--allow takes a path from the project's root, and "${typed}" is not one`,
    `Write: ${shellCommand([`--allow=${fromRoot}${typed.endsWith('/') ? '/' : ''}`])}`,
  )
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
