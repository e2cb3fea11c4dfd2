import type { Grant, GrantEntry, Level } from '#schemas/grant'
import { groupBy } from '../../base/collections.ts'
import { isDirectoryEntry } from '../../base/files/paths.ts'
import { count, listed } from '../../base/text/text.ts'
import { asText, type Branch, drawTrees } from '../../cli/text/layout.ts'

const HIGHEST_FIRST: Level[] = ['rw', 'ro', 'names']

/** How many items of one folder with the same levels are named. The rest are only counted. */
const MOST_NAMED = 5

/** A file or folder, with the entries at and below it. */
type Item = [path: string, entries: GrantEntry[]]

/** A grant as a short tree. A folder is opened only where it holds more than one level. */
export function grantText({ task_type, modules, entries, terms }: Grant): string {
  const totals = [...byLevel(entries)].map(([level, some]) => `${level}: ${tally(some)}`)
  return asText([
    `${task_type} on ${listed(modules)}`,
    '',
    ...drawTrees(branchesIn('', entries)),
    '',
    `${totals.join('; ')}. ${count(terms.length, 'term')}. Every other path is denied.`,
  ])
}

function branchesIn(folder: string, entries: GrantEntry[]): Branch[] {
  const items = [...groupBy(entries, ({ path }) => stepDown(folder, path))]
  // A folder says more about a grant than a file does, so folders are named first.
  const isFile = ([path]: Item) => Number(!isDirectoryEntry(path))
  const foldersFirst = [...items].sort((left, right) => isFile(left) - isFile(right))
  const alike = groupBy(foldersFirst, ([, below]) => levelsOf(below))
  const named = new Set<Item>()
  const counted: Branch[] = []
  for (const [margin, group] of alike) {
    // A line that counts one item is no shorter than the item's own.
    const rest = group.length > MOST_NAMED + 1 ? group.splice(MOST_NAMED) : []
    for (const item of group) named.add(item)
    if (rest.length === 0) continue
    const label = `… ${rest.length} more (${tally(rest.flatMap(([, below]) => below))})`
    counted.push({ margin, label, children: [] })
  }
  const branches = items.filter((item) => named.has(item)).map((item) => branchOf(folder, item))
  return [...branches, ...counted]
}

function branchOf(parent: string, [path, entries]: Item): Branch {
  const own = entries.find((entry) => entry.path === path)
  const below = entries.filter((entry) => entry !== own)
  const steps = groupBy(below, (entry) => stepDown(path, entry.path))
  // A folder with a single child shares its line with that child.
  const [only] = steps
  if (!own && only && steps.size === 1) return branchOf(parent, only)

  const name = path.slice(parent.length)
  if (own) {
    const label = isDirectoryEntry(path) ? `${name} (whole folder)` : name
    return { margin: own.level, label, children: branchesIn(path, below) }
  }
  if (byLevel(below).size > 1) return { label: name, children: branchesIn(path, below) }
  return { margin: levelsOf(below), label: `${name} (${tally(below)})`, children: [] }
}

/** The file or folder directly in `folder` on the way to `path`. */
function stepDown(folder: string, path: string): string {
  return path.slice(0, path.indexOf('/', folder.length) + 1 || undefined)
}

function byLevel(entries: GrantEntry[]): Map<Level, GrantEntry[]> {
  const groups = groupBy(entries, ({ level }) => level)
  const present = HIGHEST_FIRST.filter((level) => groups.has(level))
  return new Map(present.map((level) => [level, groups.get(level) ?? []]))
}

function levelsOf(entries: GrantEntry[]): string {
  return [...byLevel(entries).keys()].join('+')
}

function tally(entries: GrantEntry[]): string {
  const nouns = groupBy(entries, ({ path }) => (isDirectoryEntry(path) ? 'whole folder' : 'file'))
  return [...nouns].map(([noun, some]) => count(some.length, noun)).join(', ')
}
