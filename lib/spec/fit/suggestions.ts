/** Finds the command that would move a boundary to where the history shows it. */
import type { FitSuggestion, ModulePair } from '#schemas/modules'
import { append, groupBy } from '../../base/collections.ts'
import { compareBytes, foldersAbove } from '../../base/files/paths.ts'
import { shellCommand } from '../../base/text/text.ts'
import { findModuleBan } from '../drift/rules/bans.ts'
import { ancestorsOf, type Specs } from '../load/model.ts'
import type { ChangeHistory } from './changes.ts'

/** A suggestion rests on at least this many commits. */
const LEAST_COMMITS = 5
/** A commit that sweeps through more Modules says little about any two of them. */
const MOST_MODULES = 3
/** A file or Module belongs to another that changes in at least this percentage of its commits. */
const FOLLOWS = 70
/** A folder stands on its own if the rest of its Module changes in at most this percentage of its commits. */
const INDEPENDENT = 20
/** A Module that changes in nearly every commit is with everything, so the share must beat chance by this much. */
const ABOVE_CHANCE = 15

/** The commits, each as its files, that touch a file, a folder or a Module. */
type Commits = Map<string, string[][]>

export function percent(part: number, whole: number): number {
  return whole === 0 ? 0 : Math.round((100 * part) / whole)
}

/** Moves of single files come first. Two Modules that such a move would separate are not merged. */
export function suggestChanges(
  specs: Specs,
  history: ChangeHistory,
  pairs: ModulePair[],
): FitSuggestion[] {
  const { owners } = history
  const changes = history.changes.filter(
    (files) => new Set(files.map((path) => owners.get(path))).size <= MOST_MODULES,
  )
  const [byFile, byModule]: [Commits, Commits] = [new Map(), new Map()]
  for (const files of changes) {
    for (const path of files) append(byFile, path, files)
    for (const id of new Set(files.flatMap((path) => owners.get(path) ?? [])))
      append(byModule, id, files)
  }
  const follows = (together: number, own: number, other: string) => {
    // How often the other Module changes in the remaining commits.
    const chance = percent((byModule.get(other)?.length ?? 0) - together, changes.length - own)
    return (
      together >= LEAST_COMMITS &&
      percent(together, own) >= Math.max(FOLLOWS, chance + ABOVE_CHANCE)
    )
  }
  const isAllowed = ({ modules: [one = '', other = ''] }: FitSuggestion) => {
    const [left, right] = [specs.modules.get(one), specs.modules.get(other)]
    return (
      !left || !right || !(findModuleBan(specs, left, right) || findModuleBan(specs, right, left))
    )
  }
  const merges = pairs.flatMap((pair) => {
    const own = byModule.get(pair.module) ?? []
    const together = own.filter((files) =>
      files.some((path) => owners.get(path) === pair.other),
    ).length
    return follows(together, own.length, pair.other)
      ? suggestMerge(specs, { ...pair, together }, own.length)
      : []
  })
  const moves = findStrayFiles(history, byFile, follows).filter(
    ({ modules: [from = '', to = ''], path }) =>
      !merges.some(({ modules }) => modules.includes(from) && modules.includes(to)) ||
      isOnlyTie(history, byModule.get(from) ?? [], path, from, to),
  )
  const isMended = ({ modules }: FitSuggestion) =>
    moves.some((it) => it.modules.every((id) => modules.includes(id)))
  return [
    ...moves.map(({ path: _, ...suggestion }) => suggestion),
    ...[...groupBy(merges, ({ modules }) => modules[0]).values()].flatMap(([best]) =>
      best && !isMended(best) ? best : [],
    ),
    ...[...byModule].flatMap(([id, commits]) => suggestSplits(history, id, commits)),
  ].filter(isAllowed)
}

/** The files that change with another Module, and at most half as often with their own. */
function findStrayFiles(
  { owners }: ChangeHistory,
  byFile: Commits,
  follows: (together: number, own: number, other: string) => boolean,
) {
  const found = [...byFile].flatMap(([path, commits]) => {
    const from = owners.get(path) ?? ''
    const partners = commits.flatMap((files) => [
      ...new Set(files.flatMap((it) => (it === path ? [] : (owners.get(it) ?? [])))),
    ])
    const counts = [...groupBy(partners, (id) => id)].map(
      ([id, { length }]) => [id, length] as const,
    )
    const home = counts.find(([id]) => id === from)?.[1] ?? 0
    const [to, together = 0] = counts.sort((left, right) => right[1] - left[1])[0] ?? []
    if (!to || together < 2 * home || !follows(together, commits.length, to)) return []
    const suggestion: FitSuggestion = {
      kind: 'bind',
      modules: [from, to],
      reason: `${path} changed with ${to} in ${together} of its ${commits.length} commits, and with the rest of ${from} in ${home}.`,
      command: shellCommand(['concorde', 'module', 'bind', to, path.replace(/^-/, './-')]),
    }
    return { ...suggestion, path, together }
  })
  found.sort((left, right) => right.together - left.together)
  // Of two files that change with each other, only one should move.
  return found
    .filter(
      (one, at) =>
        !found
          .slice(0, at)
          .some(
            (it) =>
              it.modules.join() === one.modules.toReversed().join() &&
              byFile.get(it.path)?.some((files) => files.includes(one.path)),
          ),
    )
    .map(({ together: _, ...suggestion }) => suggestion)
}

/** Whether the Module has a life of its own without this file. */
function isOnlyTie(
  { owners }: ChangeHistory,
  commits: string[][],
  path: string,
  from: string,
  to: string,
) {
  const rest = commits.filter((files) => files.some((it) => it !== path && owners.get(it) === from))
  const together = rest.filter((files) => files.some((it) => owners.get(it) === to))
  return rest.length > 0 && percent(together.length, rest.length) < FOLLOWS
}

function suggestMerge(
  specs: Specs,
  { module, other, together }: ModulePair,
  own: number,
): FitSuggestion | [] {
  // The few files at the top of a tree often follow all below them, and that is no reason to flatten it.
  if (ancestorsOf(specs, other).includes(module)) return []
  return {
    kind: 'merge',
    modules: [module, other],
    reason: `${module} changed with ${other} in ${together} of its ${own} commits.`,
    command: shellCommand(['concorde', 'module', 'merge', module, '--into', other]),
  }
}

/** The outermost folders that change often, and seldom with the rest of their Module. */
function suggestSplits(
  { owners }: ChangeHistory,
  id: string,
  commits: string[][],
): FitSuggestion[] {
  const own = commits.map((files) => files.filter((path) => owners.get(path) === id))
  const byFolder: Commits = new Map()
  for (const files of own)
    for (const folder of new Set(files.flatMap(foldersAbove))) append(byFolder, folder, files)
  const chosen: string[] = []
  return [...byFolder]
    .sort(([left], [right]) => compareBytes(left, right))
    .flatMap(([folder, inside]) => {
      const crossing = inside.filter((files) =>
        files.some((path) => !path.startsWith(folder)),
      ).length
      const leaves = (path: string) => [folder, ...chosen].some((each) => path.startsWith(each))
      const rest = own.filter((files) => !files.some(leaves))
      const isBusy = Math.min(inside.length, rest.length) >= 2 * LEAST_COMMITS
      if (!isBusy || percent(crossing, inside.length) > INDEPENDENT) return []
      if (chosen.some((each) => folder.startsWith(each))) return []
      chosen.push(folder)
      return {
        kind: 'split' as const,
        modules: [id],
        reason: `${folder} changed in ${inside.length} commits, and with the rest of ${id} in only ${crossing}.`,
        command: shellCommand(['concorde', 'module', 'split', id, folder.replace(/^-/, './-')]),
      }
    })
}
