import { groupBy } from '../../../base/collections.ts'
import { listed } from '../../../base/text/text.ts'
import { normalizedTitle } from '../../nodes.ts'
import type { Problem } from '../model/rule.ts'
import type { SpecIndex } from '../model/spec-index.ts'
import { findRepeats, isBlank, listEdges, locateField } from './declared.ts'

const MAX_CYCLE_SHOWN = 10

/** A depth-first search with an explicit stack, so that a long chain cannot overflow the call stack. */
export function* findNarrowingCycles(specIndex: SpecIndex): Iterable<Problem> {
  const unwalked = groupBy(listEdges(specIndex, 'narrows'), ({ source }) => source)
  for (const start of unwalked.keys()) {
    const trail = [start]
    const depths = new Map([[start, 0]])
    for (let id = trail.at(-1); id !== undefined; id = trail.at(-1)) {
      const edge = unwalked.get(id)?.pop()
      if (!edge) {
        depths.delete(id)
        trail.pop()
        continue
      }
      const depth = depths.get(edge.target)
      if (depth === undefined) {
        depths.set(edge.target, trail.push(edge.target) - 1)
        continue
      }
      const shown = trail.slice(depth, depth + MAX_CYCLE_SHOWN)
      const rest = trail.length - depth - shown.length
      yield {
        location: edge.at(),
        detail: `"narrows" runs in a circle, through ${listed(shown)}${rest > 0 ? ` and ${rest} more` : ''}`,
        remedy: `Delete "${edge.target}" here, or another "narrows" of the circle.`,
        subject: id,
      }
    }
  }
}

export function* findMissingContrasts(specIndex: SpecIndex): Iterable<Problem> {
  const modules = groupBy(specIndex.nodesOfKind('module'), ({ title }) => normalizedTitle(title))
  for (const node of specIndex.nodesOfKind('concept')) {
    const { id, title, owner, contrasts = [] } = node.concept
    if (isBlank(title) || !specIndex.registered.has(owner)) continue
    const namesake = modules
      .get(normalizedTitle(title))
      ?.find(
        (module) => module.id !== owner && !contrasts.some(({ target }) => target === module.id),
      )
    if (!namesake) continue
    yield {
      location: locateField(specIndex, node, 'title'),
      detail: `${id} and ${namesake.id} are both titled "${title}", and no "contrasts" tells them apart`,
      remedy: `Add "contrasts": [{"target": "${namesake.id}", "reason": "…"}], or retitle one of them.`,
      subject: id,
    }
  }
}

export function* findBadContrasts(specIndex: SpecIndex): Iterable<Problem> {
  const contrasts = listEdges(specIndex, 'contrasts')
  for (const { source, target, at } of contrasts.filter(({ reason }) => isBlank(reason))) {
    yield {
      location: at('reason'),
      detail: `a contrast must say how the two differ, but that of ${source} with ${target} has no reason`,
      remedy: 'Write "reason": "…".',
      subject: source,
    }
  }
  for (const [edge, first] of findRepeats(contrasts, ({ source, target }) =>
    [source, target].sort(),
  )) {
    yield {
      location: edge.at(),
      detail: `a pair is contrasted once, but line ${first.at().line} contrasts ${first.source} with ${first.target} already`,
      remedy: 'Delete one of the two. A contrast holds in both directions.',
      subject: edge.source,
    }
  }
}
