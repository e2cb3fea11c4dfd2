/** Finds the Modules that import each other in a circle when the program runs. */
import type { Pair } from '#schemas/drift-baseline'
import { groupBy } from '../../../base/collections.ts'
import { isInTest, isOfTypes } from './limits.ts'
import { type BoundImport, crossesModules, isDeclared, pairKey } from './module-imports.ts'

/** The imports from one Module to another that lie on a cycle. */
export interface CycleEdge extends Pair {
  links: [BoundImport, ...BoundImport[]]
  /** The same number for all edges between Modules that can reach each other. */
  group: number
}

export interface Cycle {
  /** The edge that most likely closed it. */
  edge: CycleEdge
  /** The ids around the shortest circle through that edge, with the first again at the end. */
  route: string[]
  /** How many further edges of the same group were given. */
  others: number
}

export function findCycleEdges(links: BoundImport[]): CycleEdge[] {
  return selectOnCycles(listRunTimeEdges(links))
}

/** Tests and imports of types make no cycle, and nor does a shared file. */
export function listRunTimeEdges(links: BoundImport[]): Omit<CycleEdge, 'group'>[] {
  const pairOf = ({ users, providers }: BoundImport) => ({
    from: users[0]?.id ?? '',
    to: providers[0]?.id ?? '',
  })
  const counted = links.filter(
    (link) =>
      link.users.length + link.providers.length === 2 &&
      crossesModules(link) &&
      !link.isDeclaration &&
      !isOfTypes(link) &&
      !isInTest(link),
  )
  return [...groupBy(counted, (link) => pairKey(pairOf(link))).values()].map((own) => {
    const links = own as CycleEdge['links']
    return { ...pairOf(links[0]), links }
  })
}

/** The edges whose two ends can reach each other. This is Kosaraju's algorithm, without recursion. */
function selectOnCycles<Edge extends Pair>(edges: Edge[]): (Edge & { group: number })[] {
  const outgoing = groupBy(edges, ({ from }) => from)
  const [finished, seen] = [[] as string[], new Set<string>()]
  const pending = [...outgoing.keys()].map((id) => ({ id, isDone: false }))
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (next.isDone) finished.push(next.id)
    if (seen.has(next.id)) continue
    seen.add(next.id)
    pending.push({ id: next.id, isDone: true })
    for (const { to } of outgoing.get(next.id) ?? []) pending.push({ id: to, isDone: false })
  }
  const incoming = groupBy(edges, ({ to }) => to)
  const groups = new Map<string, number>()
  for (const [group, start] of finished.reverse().entries()) {
    const reached = groups.has(start) ? [] : [start]
    for (const id of reached) {
      if (groups.has(id)) continue
      groups.set(id, group)
      for (const { from } of incoming.get(id) ?? []) reached.push(from)
    }
  }
  return edges.flatMap((edge) => {
    const group = groups.get(edge.from) ?? -1
    return group === groups.get(edge.to) ? { ...edge, group } : []
  })
}

/** One cycle for each group that has any of `fresh`, which are some of `all`. */
export function describeCycles(all: CycleEdge[], fresh: CycleEdge[]): Cycle[] {
  const weightOf = ({ links }: CycleEdge) => (isDeclared(links[0]) ? links.length : 0)
  return [...groupBy(fresh, ({ group }) => group).values()].map((edges) => {
    const edge = edges.reduce((best, each) => (weightOf(each) < weightOf(best) ? each : best))
    const back = findRoute(all, edge.to, edge.from) ?? []
    return { edge, route: [edge.from, ...back], others: edges.length - countOn(edges, edge, back) }
  })
}

/** The ids on a shortest way, with both its ends. */
export function findRoute(edges: Pair[], start: string, end: string): string[] | undefined {
  const outgoing = groupBy(edges, ({ from }) => from)
  const routes = new Map([[start, [start]]])
  for (const [id, route] of routes) {
    if (id === end) return route
    for (const { to } of outgoing.get(id) ?? []) if (!routes.has(to)) routes.set(to, [...route, to])
  }
  return undefined
}

function countOn(edges: CycleEdge[], first: CycleEdge, back: string[]): number {
  const isOnWayBack = ({ from, to }: Pair) =>
    back.includes(from) && back[back.indexOf(from) + 1] === to
  return edges.filter((edge) => edge === first || isOnWayBack(edge)).length
}
