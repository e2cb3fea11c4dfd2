/** Finds the groups of a graph whose members are linked with each other more than with the rest. */

export type Edge = [string, string]

interface Cluster {
  members: string[]
  /** How many edges end at its members. */
  degree: number
  /** How many edges lead to each other cluster. */
  links: Map<Cluster, number>
}

/**
 * Joins the two clusters that raise the graph's modularity most, until none does. `edges` has each
 * pair once. The result depends only on their order.
 */
export function findClusters(edges: Edge[]): string[][] {
  const byNode = new Map<string, Cluster>()
  const clusterOf = (node: string) => {
    const cluster = byNode.get(node) ?? { members: [node], degree: 0, links: new Map() }
    byNode.set(node, cluster)
    return cluster
  }
  for (const [left, right] of edges.map((edge) => edge.map(clusterOf) as [Cluster, Cluster])) {
    left.degree++
    right.degree++
    left.links.set(right, 1)
    right.links.set(left, 1)
  }
  const clusters = new Set(byNode.values())
  for (let pair = bestPair(clusters, edges.length); pair; pair = bestPair(clusters, edges.length)) {
    join(...pair)
    clusters.delete(pair[1])
  }
  return [...clusters].map(({ members }) => members.sort())
}

function bestPair(clusters: Set<Cluster>, edgeCount: number): [Cluster, Cluster] | undefined {
  let best: [Cluster, Cluster] | undefined
  let most = 0
  for (const cluster of clusters) {
    for (const [other, links] of cluster.links) {
      // The edges between the two clusters, minus the number that a random graph would have.
      const gain = links - (cluster.degree * other.degree) / (2 * edgeCount)
      if (gain > most) [best, most] = [[cluster, other], gain]
    }
  }
  return best
}

function join(kept: Cluster, joined: Cluster): void {
  kept.members.push(...joined.members)
  kept.degree += joined.degree
  for (const [other, links] of joined.links) {
    other.links.delete(joined)
    if (other === kept) continue
    const sum = (kept.links.get(other) ?? 0) + links
    kept.links.set(other, sum)
    other.links.set(kept, sum)
  }
}
