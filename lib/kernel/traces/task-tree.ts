import type { TraceTree } from '#schemas/trace-tree'
import { unlessDamaged } from '../../base/files/stored.ts'
import type { Project } from '../../base/project/project.ts'
import { Trace } from '../records/trace.ts'
import { topFolders } from './find.ts'
import { readProposal } from './proposal.ts'
import { readTree, withChildren } from './tree.ts'

/**
 * Like `readTree`, but a task also gets the work that is recorded outside its folder: the run that
 * proposed its Modules, refused runs, and the workers, checks and sandboxes that ran in its worktree.
 */
export function readWholeTree(project: Project, folder: string): TraceTree {
  const tree = readTree(project, folder)
  if (tree.kind !== 'task') return tree
  const outside = topFolders(project, ['lobby', 'unbound'])
    .filter((each) => belongsTo(tree, each))
    .map((each) => readTree(project, each))
  const proposal = unlessDamaged(() => readProposal(project, folder)) ?? []
  return withChildren(tree, [tree.children ?? [], outside, proposal].flat())
}

/** A later task may have the same name, so the time counts too. */
function belongsTo({ id, started_at, ended_at }: TraceTree, folder: string): boolean {
  const node = Trace.readUnlessDamaged(folder)?.node
  if (node?.metadata.workspace !== id) return false
  return node.started_at >= (started_at ?? '') && (!ended_at || node.started_at <= ended_at)
}
