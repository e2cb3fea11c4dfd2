import { join } from 'node:path'
import bindingShape, { type Binding } from '#schemas/binding'
import { Refusal } from '../../base/errors/refusal.ts'
import { readIfPresent } from '../../base/files/files.ts'
import { parseShaped } from '../../base/json/shape.ts'

export const BINDING = '.concorde/workspace.json'

/** The binding of the worktree at `root`, or undefined if it is not a task worktree. */
export function readBinding(root: string): Binding | undefined {
  const file = join(root, BINDING)
  const bytes = readIfPresent(file)
  const binding = bytes && parseShaped(bytes, file, bindingShape, 'binding_invalid').value
  if (!binding || binding.root === root) return binding
  throw new Refusal({
    code: 'binding_misplaced',
    detail: `this binding was made for ${binding.root}, but lies in ${root}`,
    remedy: 'Move the worktree back, or delete the copied file.',
    location: { path: file },
  })
}
