import { groupBy } from '../../../base/collections.ts'
import type { Specs } from '../../load/model.ts'
import type { Problem } from '../../validation/model/rule.ts'
import { SpecIndex } from '../../validation/model/spec-index.ts'
import { VIEW_RULES } from '../../validation/rules/views.ts'

/** What validation finds wrong with each fence that it reads, by the document's path and the fence's line. */
export type DiagramChecks = Map<string, Map<number, string[]>>

export async function checkDiagrams(specs: Specs): Promise<DiagramChecks> {
  const specIndex = new SpecIndex(specs.tree.root, specs)
  const checks: DiagramChecks = new Map()
  for (const module of specs.modules.values()) {
    const problems: Problem[] = []
    for (const rule of VIEW_RULES)
      problems.push(...((await rule.checkModule?.(specIndex, module)) ?? []))
    const byPath = groupBy(problems, ({ location }) => location.path)
    for (const document of module.documents) {
      const lines = specIndex.table.factsOf(document).fences.map(({ line }) => line)
      const byFence = new Map(lines.map((line) => [line, [] as string[]]))
      for (const { location, detail } of byPath.get(document.path) ?? []) {
        byFence.get(lines.findLast((line) => line <= (location.line ?? 0)) ?? 0)?.push(detail)
      }
      checks.set(document.path, byFence)
    }
  }
  return checks
}
