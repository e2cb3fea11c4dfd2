/** Splits a big folder without subfolders where the imports between its files show groups. */
import { groupBy } from '../../../base/collections.ts'
import { parentOf } from '../../../base/files/paths.ts'
import type { Repository } from '../../repository/repository.ts'
import { isTestFile } from '../../tests/file-roles.ts'
import { type Edge, findClusters } from './clusters.ts'
import { subjectOf } from './file-names.ts'
import type { ImportGraph } from './imports.ts'
import { productSources } from './source-folders.ts'
import type { Unit } from './units.ts'

/** How many source files a folder must hold directly. Finding groups in more would take too long. */
const FILES = { least: 12, most: 2000 }
/** The smallest share of the project's source that the folder must have. A smaller folder stays one Module. */
const LEAST_SHARE = 0.2
const SMALLEST_GROUP = 3
/** A group needs more than this many internal links for each link that leaves it. */
const COHESION = 1.5
const MOST_GROUPS = 20
/** A file that is linked with this share of the folder's files is a hub, and joins no group. */
const HUB_SHARE = 0.5
/** These files only re-export or start the other files. */
const ENTRY_POINT = /(?:^|\/)(?:index|__init__|__main__)\.[^/]*$|(?:^|\/)(?:main|lib|mod)\.rs$/
/** In these languages a folder is a package, whose files share their private names. */
const IN_PACKAGE = /\.(?:go|java)$/

export function findImportGroups(
  repository: Repository,
  imports: ImportGraph,
  taken: Set<string | undefined>,
): Unit[] {
  const sources = productSources(repository).filter((path) => !isTestFile(path) && !taken.has(path))
  const least = Math.max(FILES.least, sources.length * LEAST_SHARE)
  return [...groupBy(sources, parentOf)]
    .filter(([, files]) => files.length >= least && files.length <= FILES.most)
    .filter(([, files]) => !files.some((path) => IN_PACKAGE.test(path)))
    .flatMap(([folder, files]) => {
      const siblings = repository.filesIn(folder)
      return findGroups(files, imports).map(({ members, name }): Unit => {
        const subjects = new Set(members.map(subjectOf))
        // Tests and type declarations beside a file go with it.
        const all = siblings.filter(
          (path) =>
            members.includes(path) ||
            (!files.includes(path) && isCompanion(path) && subjects.has(subjectOf(path))),
        )
        return { folder, name, kind: 'imports', declaredBy: null, files: all }
      })
    })
}

function isCompanion(path: string): boolean {
  return isTestFile(path) || /\.(?:pyi|s?css|snap)$/.test(path)
}

function findGroups(files: string[], imports: ImportGraph) {
  const all = edgesAmong(
    files.filter((path) => !ENTRY_POINT.test(path)),
    imports,
  )
  const degrees = groupBy(all.flat(), (path) => path)
  const degreeOf = (path: string) => degrees.get(path)?.length ?? 0
  const isHub = (path: string) => degreeOf(path) >= files.length * HUB_SHARE
  const edges = all.filter((edge) => !edge.some(isHub))

  const isImported = (by: string[], of: string[]) =>
    by.some((path) => imports.get(path)?.some((target) => of.includes(target)))
  const groups = findClusters(edges).filter((members) => {
    // Links to a hub do not count against a group if they all go in one direction.
    const isApart = (hub: string) => !isImported([hub], members) || !isImported(members, [hub])
    const own = all.filter((edge) => edge.some((path) => members.includes(path)))
    const inner = own.filter((edge) => edge.every((path) => members.includes(path)))
    const apart = own.filter((edge) => edge.some((path) => isHub(path) && isApart(path)))
    const outer = own.length - inner.length - apart.length
    return members.length >= SMALLEST_GROUP && inner.length > outer * COHESION
  })
  if (groups.length < 2) return []
  return groups
    .sort((left, right) => right.length - left.length)
    .slice(0, MOST_GROUPS)
    .map((members) => ({ members, name: groupName(members, degreeOf) }))
}

function edgesAmong(files: string[], imports: ImportGraph): Edge[] {
  const within = new Set(files)
  const pairs = files.flatMap((from) =>
    (imports.get(from) ?? []).filter((to) => within.has(to)).map((to) => [from, to].sort() as Edge),
  )
  return [...new Map(pairs.map((pair) => [pair.join('\0'), pair])).values()]
}

/** The first word that most of the names share, or else the name of the file with the most links. */
function groupName(members: string[], degreeOf: (path: string) => number): string {
  const firstWord = (path: string) => /^[a-z]+/.exec(subjectOf(path))?.[0] ?? ''
  const shared = [...groupBy(members, firstWord)].find(
    ([word, files]) => word.length > 2 && files.length * 2 > members.length,
  )
  const [central = ''] = members.toSorted((left, right) => degreeOf(right) - degreeOf(left))
  return shared?.[0] ?? subjectOf(central)
}
