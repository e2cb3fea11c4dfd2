import { gitList } from '../../base/git/run.ts'

/** A commit that says that it delivers a workspace. It verifies when it has no mismatch. */
export interface Delivery {
  commit: string
  mismatches: string[]
}

export function deliverySubject(workspace: string): string {
  return `concorde: deliver ${workspace}`
}

/** The delivery commits on the first-parent history from `base` to `head`, oldest first. */
export async function deliveriesOf(
  root: string,
  workspace: string,
  base: string,
  head: string,
): Promise<Delivery[]> {
  const format = ['-z', '--no-show-signature', '--format=%H%x00%P%x00%s']
  const range = ['--first-parent', '--reverse', `${base}..${head}`, '--']
  const fields = await gitList(root, ['log', ...format, ...range])
  const deliveries: Delivery[] = []
  for (let index = 0; index < fields.length; index += 3) {
    const [commit = '', parents = '', subject] = fields.slice(index, index + 3)
    if (subject !== deliverySubject(workspace)) continue
    const { length } = parents.split(' ')
    const mismatches = length === 1 ? [] : [`it has ${length} parents, and a delivery has one`]
    deliveries.push({ commit, mismatches })
  }
  return deliveries
}
