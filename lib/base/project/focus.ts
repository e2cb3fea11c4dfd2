/** The Modules that a checkout is working on. The guard holds an everyday agent to them. */
import { join } from 'node:path'
import bindingShape from '#schemas/binding'
import type { Focus } from '#schemas/focus'
import recordShape from '#schemas/focus-record'
import { asRefusal, Refusal } from '../errors/refusal.ts'
import { readRecord, unlessDamaged } from '../files/stored.ts'
import { BINDING } from './file-names.ts'
import { focusFile } from './git-folders.ts'
import { readKnownModules } from './known-modules.ts'

export type { Focus }

/** In a task's worktree, the task is the focus. */
export function readFocus(root: string): Focus | undefined {
  const task = readRecord(join(root, BINDING), bindingShape)
  // A copy of the file, or one that a commit brought, is not this worktree's.
  if (task?.root === root) {
    const { modules, allow = [], workspace } = task
    return { modules, allow, task: workspace }
  }
  try {
    const record = readRecord(focusFile(root), recordShape)
    return record && { modules: record.modules, allow: record.allow, task: null }
  } catch (error) {
    const remedy = 'Set the focus again with: concorde focus PATH. Or run: concorde focus --clear'
    throw new Refusal({ ...asRefusal(error).fields, remedy })
  }
}

/** The same, with the ids that its Modules have after a rename or a merge. This reads the registry too. */
export function readPresentFocus(root: string): Focus | undefined {
  const focus = readFocus(root)
  const successors = focus && unlessDamaged(() => readKnownModules(root))?.successors
  return (
    focus && {
      ...focus,
      modules: [...new Set(focus.modules.map((id) => successors?.get(id) ?? id))],
    }
  )
}
