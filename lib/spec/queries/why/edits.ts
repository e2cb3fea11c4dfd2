import type { Remedy } from '#schemas/why'
import { isReserved } from '../../../base/coverage.ts'
import { isDirectoryEntry } from '../../../base/paths.ts'
import { Bindings } from '../../grant/bindings.ts'
import type { Task } from '../../grant/task.ts'
import type { SpecModule } from '../../load/model.ts'
import { documentAt } from '../document-at.ts'
import type { Subject } from './subject.ts'

/** What to add to a bound Module's Specs so that the same request gives the denied subject. */
export function helpfulEdits(task: Task, subject: Subject): Remedy[] {
  const { specs, bound, policy } = task
  const { path, kind, isIgnored } = subject
  const module = bound.find((each) => isBelowEntryOf(each, path)) ?? bound[0]
  if (!module || path === specs.glossary?.path) return []
  const document = documentAt(specs, path)
  if (document) return [inclusion(module, 'document', document.id)]

  // To bind or include what is bound already would make the Specs invalid, or the file shared.
  const covering = Bindings.of(specs).covering(path)
  if (covering.some(({ entry }) => entry === path || !isIgnored)) return []
  const isFolder = isDirectoryEntry(path)
  const held = [...specs.modules.values()].flatMap(({ entries }) => entries)
  const isInside = (other: string) => other.startsWith(path)
  if (isFolder && [...held, ...specs.documents.keys()].some(isInside)) return []

  const level = policy.codeScope ?? (kind === 'file' ? policy.boundNames : undefined)
  const isExternal = new Bindings(specs.modules.values(), ({ externals }) => externals)
    .covering(path)
    .some(() => !isIgnored)
  const canBind = level !== undefined && !isReserved(path) && !isExternal
  const canInclude = kind !== 'missing' && !isIgnored && !held.some((each) => isAbove(each, path))
  return [
    ...(canBind ? [binding(module, path, level)] : []),
    ...(canInclude ? [inclusion(module, 'external', path)] : []),
  ]
}

function isBelowEntryOf({ entries }: SpecModule, path: string): boolean {
  return entries.some((entry) => isAbove(entry, path))
}

function isAbove(entry: string, path: string): boolean {
  return isDirectoryEntry(entry) && path.startsWith(entry)
}

function binding({ documents, entry }: SpecModule, path: string, level: Remedy['level']): Remedy {
  const { metadata } = documents.find((each) => each.metadata.value.defines?.length) ?? entry
  const { line } = metadata.locate(['defines', 0, 'entries'])
  const message = `Add ${JSON.stringify(path)} to the "entries" of a realization`
  return { kind: 'entry', level, message, path: metadata.path, line }
}

function inclusion({ entry: { metadata } }: SpecModule, kind: string, target: string): Remedy {
  const { line } = metadata.locate(['module', 'includes'])
  const message = `Add ${JSON.stringify({ kind, target, reason: '…' })} to "includes"`
  return { kind: 'includes', level: 'ro', message, path: metadata.path, line }
}
