/** Measures how well the Modules' boundaries fit the way that the code really changes. */
import type { ModuleFit, ModulePair } from '#schemas/modules'
import { append } from '../../base/collections.ts'
import { compareBytes } from '../../base/files/paths.ts'
import type { Specs } from '../load/model.ts'
import { readChanges } from './changes.ts'
import { percent, suggestChanges } from './suggestions.ts'

const DEFAULT_COMMITS = 1000
/** Fewer commits in common may be chance. */
const LEAST_TOGETHER = 3

/** `wanted` are the Modules to report on. Their partners may be any. */
export async function measureFit(
  specs: Specs,
  wanted: string[],
  most = DEFAULT_COMMITS,
): Promise<ModuleFit> {
  specs.faults.refuse()
  const history = await readChanges(specs, most)
  const touched = history.changes.map((files) => [
    ...new Set(files.flatMap((it) => history.owners.get(it) ?? [])),
  ])
  const byModule = new Map<string, string[][]>()
  for (const modules of touched) for (const id of modules) append(byModule, id, modules)

  const isWanted = (ids: string[]) => ids.some((id) => wanted.includes(id))
  const pairs = listPairs(specs, byModule)
  return {
    commits: history.commits,
    shallow: history.isShallow,
    modules: wanted.map((id) => {
      const commits = byModule.get(id) ?? []
      return {
        id,
        commits: commits.length,
        alone: commits.filter(({ length }) => length === 1).length,
      }
    }),
    pairs: pairs.filter(({ module, other }) => isWanted([module, other])),
    suggestions: suggestChanges(specs, history, pairs).filter(({ modules }) => isWanted(modules)),
  }
}

/** Each pair once, from the side of the Module that changes less often. The closest come first. */
function listPairs(specs: Specs, byModule: Map<string, string[][]>): ModulePair[] {
  const commitsOf = (id: string) => byModule.get(id)?.length ?? 0
  const pairs = [...byModule].flatMap(([module, commits]) => {
    const counts = new Map<string, number>()
    for (const id of commits.flat()) counts.set(id, (counts.get(id) ?? 0) + 1)
    return [...counts].flatMap(([other, together]) => {
      const order = commitsOf(module) - commitsOf(other) || compareBytes(module, other)
      if (order >= 0 || together < LEAST_TOGETHER) return []
      const related = isRelated(specs, module, other) || isRelated(specs, other, module)
      return { module, other, together, percent: percent(together, commits.length), related }
    })
  })
  const weightOf = ({ together, percent }: ModulePair) => together * percent
  return pairs.sort(
    (a, b) => weightOf(b) - weightOf(a) || compareBytes(a.module + a.other, b.module + b.other),
  )
}

function isRelated({ modules }: Specs, from: string, to: string): boolean {
  const { uses = [], contains = [] } = modules.get(from)?.block ?? {}
  return [...uses, ...contains].some(({ target }) => target === to)
}
