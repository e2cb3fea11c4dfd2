import type { Level } from '#schemas/grant'
import type { Remedy } from '#schemas/why'
import { isDirectoryEntry } from '../../../base/files/paths.ts'
import { covers, isReserved } from '../../../base/ownership/entries.ts'
import { isProtected } from '../../../base/ownership/protected-paths.ts'
import { shellCommand } from '../../../base/text/text.ts'
import { ownershipOf } from '../../grant/bindings.ts'
import type { GrantRequest } from '../../grant/task.ts'
import { installedFiles } from '../../load/configuration.ts'
import type { SpecModule } from '../../load/model.ts'
import { documentAt } from '../document-at.ts'
import type { QueriedPath } from './queried-path.ts'

/**
 * Suggests what to add to a bound Module's Specs so that the same request grants the denied path. An
 * edit that would share a file, or overlap what the Specs already name, is not offered.
 */
export function suggestEdits(request: GrantRequest, queried: QueriedPath): Remedy[] {
  const { specs, bound } = request
  const { path, kind, isIgnored, repository } = queried
  const isAbove = (entry: string) => isDirectoryEntry(entry) && path.startsWith(entry)
  const module = bound.find(({ entries }) => entries.some(isAbove)) ?? bound[0]
  if (!module || path === specs.glossary?.path) return []
  const document = documentAt(specs, path)
  if (document) return [inclusion(module, 'document', document.id)]

  if (isIgnored || (!repository && ownershipOf(specs).of(path).length > 0)) return []
  const all = [...specs.modules.values()]
  const entries = all.flatMap((each) => each.entries)
  const externals = all.flatMap((each) => each.externals)
  const gives = (entry: string) => entry === path || (isAbove(entry) && covers(entry, path))
  const isInside = (other: string) => isDirectoryEntry(path) && other.startsWith(path)
  if (entries.some(gives) || [...entries, ...specs.documents.keys()].some(isInside)) return []

  const level = levelOnceBound(request, queried)
  const isExternal = externals.some((each) => each === path || isAbove(each) || isInside(each))
  const canBind = level !== undefined && !isReserved(path) && !isExternal && !repository
  const canInclude = kind !== 'missing' && !entries.some(isAbove)
  return [
    ...(canBind ? [binding(module, queried, level)] : []),
    ...(canInclude ? [inclusion(module, 'external', path)] : []),
  ]
}

function levelOnceBound(
  { specs, policy }: GrantRequest,
  { path, kind }: QueriedPath,
): Level | undefined {
  if (!policy.codeScope) return kind === 'file' ? policy.boundNames : undefined
  return isProtected(path) || installedFiles(specs.tree).owned.includes(path)
    ? 'ro'
    : policy.codeScope
}

function binding(
  { id, documents, entry }: SpecModule,
  { path, kind }: QueriedPath,
  level: Level,
): Remedy {
  const { metadata } = documents.find((each) => each.metadata.value.defines?.length) ?? entry
  const { line } = metadata.locate(['defines', 0, 'entries'])
  const command = `${kind === 'missing' ? 'Create it, then run' : 'Run'}: concorde module bind`
  const message = `${command} ${shellCommand([id, path])}`
  return { kind: 'entry', level, message, path: metadata.path, line }
}

function inclusion({ entry: { metadata } }: SpecModule, kind: string, target: string): Remedy {
  const { line } = metadata.locate(['module', 'includes'])
  const message = `Add ${JSON.stringify({ kind, target, reason: '…' })} to "includes"`
  return { kind: 'includes', level: 'ro', message, path: metadata.path, line }
}
