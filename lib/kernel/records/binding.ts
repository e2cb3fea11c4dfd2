import { join } from 'node:path'
import bindingShape, { type Binding } from '#schemas/binding'
import { Refusal } from '../../base/errors/refusal.ts'
import { readRecord } from '../../base/files/stored.ts'

export const BINDING = '.concorde/workspace.json'

/** The binding of the worktree at `root`, or undefined if it is not a task worktree. */
export function readBinding(root: string): Binding | undefined {
  const file = join(root, BINDING)
  const binding = readRecord(file, bindingShape, 'binding_invalid')
  if (!binding || binding.root === root) return binding
  throw new Refusal({
    code: 'binding_misplaced',
    detail: `this binding was made for ${binding.root}, but lies in ${root}`,
    remedy: 'Move the worktree back, or delete the copied file.',
    location: { path: file },
  })
}
