import { listCommitsSince } from '../../base/git/log.ts'

/** A commit that says that it delivers a workspace. It is valid if it has no mismatch. */
export interface Delivery {
  commit: string
  mismatches: string[]
}

export function deliverySubject(workspace: string): string {
  return `concorde: deliver ${workspace}`
}

/** The delivery commits on the first-parent history from `base` to `head`, oldest first. */
export async function listDeliveries(
  root: string,
  workspace: string,
  base: string,
  head: string,
): Promise<Delivery[]> {
  return (await listCommitsSince(root, base, head))
    .filter(({ subject }) => subject === deliverySubject(workspace))
    .map(({ commit, parents: { length } }) => ({
      commit,
      mismatches: length === 1 ? [] : [`it has ${length} parents, and a delivery has one`],
    }))
}
