import type { ModuleSummary } from '#schemas/modules'
import { count } from '../../base/text/text.ts'
import { asText, type Branch, drawTrees } from '../../cli/text/layout.ts'

/** Each Module below its parent. One whose parent is not among `modules` starts a tree. */
export function modulesTree(modules: ModuleSummary[]): string {
  const placed = modules.map((module) => ({ module, branch: branchOf(module) }))
  const branches = new Map(placed.map(({ module, branch }) => [module.id, branch]))
  const roots: Branch[] = []
  for (const { module, branch } of placed) {
    const siblings = branches.get(module.parent ?? '')?.children ?? roots
    siblings.push(branch)
  }
  return asText(drawTrees(roots))
}

function branchOf({ id, title, files }: ModuleSummary): Branch {
  const bound = files ? ` (${count(files.length, 'file')})` : ''
  return { label: `${id}  ${title}${bound}`, children: [] }
}
