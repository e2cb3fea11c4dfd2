import { Refusal } from '../../base/errors.ts'
import { listed } from '../../base/text.ts'
import type { SpecModule, Specs } from '../load/model.ts'
import { type Binding, Bindings } from './bindings.ts'

/** Refuses to let a task write what a Module outside the task binds too. */
export function refuseSharedFiles(
  specs: Specs,
  bound: SpecModule[],
  writable: string[],
  ignored: Set<string>,
): void {
  if (writable.length === 0) return
  const outsiders = [...specs.modules.values()].filter((module) => !bound.includes(module))
  const theirs = new Bindings(outsiders)
  const ours = new Bindings(bound.slice(0, 1), () => writable)
  const overlapping = (bindings: Bindings, path: string) =>
    bindings.covering(path).filter(({ entry }) => entry === path || !ignored.has(path))

  // Of two entries that overlap, the narrower one names what is shared.
  const shared: Binding[] = [
    ...writable.flatMap((entry) =>
      overlapping(theirs, entry).map(({ module }) => ({ module, entry })),
    ),
    ...outsiders.flatMap((module) =>
      module.entries
        .filter((entry) => overlapping(ours, entry).length > 0)
        .map((entry) => ({ module, entry })),
    ),
  ]
  if (shared.length === 0) return
  const pairs = new Set(shared.map(({ module, entry }) => `${entry} (${module.id})`))
  const needed = new Set([...bound, ...shared.map(({ module }) => module)].map(({ id }) => id))
  throw new Refusal({
    code: 'shared_file',
    detail: `the task would write what Modules outside it also bind: ${listed([...pairs].sort(), 100)}`,
    explanation: "a change to a shared file could break another Module's promises unseen",
    remedy: `Bind them too, with --modules ${[...needed].sort().join(',')}, or give each file one Module.`,
    location: { path: shared[0]?.entry, subject: shared[0]?.module.id },
  })
}
