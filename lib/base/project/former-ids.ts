/** Tasks, Issues and other records keep the id that a Module had when they were written. */
import { groupBy } from '../collections.ts'

interface Heir {
  id: string
  formerly?: string[]
}

/** The present id for each former one. An id that is in use again, or that two Modules claim, is left out. */
export function mapFormerIds(modules: Heir[]): Map<string, string> {
  const present = new Set(modules.map(({ id }) => id))
  const claims = modules.flatMap(({ id, formerly }) =>
    [...new Set(formerly)].map((former) => [former, id] as const),
  )
  const byFormer = groupBy(claims, ([former]) => former)
  return new Map(
    claims.filter(([former]) => !present.has(former) && byFormer.get(former)?.length === 1),
  )
}

/** `ids` as the Specs with these `modules` call them, each once. */
export function followFormerIds(ids: string[], modules: Heir[]): string[] {
  const successors = mapFormerIds(modules)
  return [...new Set(ids.map((id) => successors.get(id) ?? id))]
}
