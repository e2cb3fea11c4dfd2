import type { InitProposal } from '#schemas/init-proposal'
import { groupBy } from '../../base/collections.ts'
import { foldersAbove, isWithin } from '../../base/files/paths.ts'
import { count, listed } from '../../base/text/text.ts'
import { asText, type Branch, drawTrees, oneLine, section, table } from '../../cli/text/layout.ts'
import { shortName } from '../edit/identity.ts'

type Modules = NonNullable<InitProposal['modules']>

const MOST_NAMED = 4

/** A proposal as a person reads it before applying it. */
export function proposalText(proposal: InitProposal): string {
  const { name, modules, test_commands = [] } = proposal
  const commands = [...groupBy(test_commands, ({ command }) => command)].map(([command, seen]) => [
    command,
    `in ${listed(
      seen.map(({ cwd }) => cwd),
      MOST_NAMED,
    )}`,
  ])
  return asText([
    `${name}: ${count(modules?.length ?? 1, 'Module')}`,
    ...section('Modules', modulesTree(modules ?? [])),
    ...section('Test commands that were found, but not set up as checks', table(commands)),
    ...section('Notes', notesOf(proposal)),
    ...section('Files of the Specs', writtenPathsOf(proposal)),
  ])
}

export function notesOf({ notes = [] }: InitProposal): string[] {
  return notes.map(({ path, message }) => oneLine(`${path}: ${message}`))
}

/**
 * The paths that a proposal writes. Discovered Specs have their own folder, which is listed instead of
 * its files.
 */
export function writtenPathsOf({ files, modules }: InitProposal): string[] {
  const placeOf = (path: string) =>
    !modules || isWithin(path, '.concorde') ? path : (foldersAbove(path).at(-1) ?? path)
  return [...new Set(files.map(({ path }) => placeOf(path)))]
}

function modulesTree(modules: Modules): string[] {
  const children = groupBy(modules, ({ parent }) => parent)
  const branchOf = (module: Modules[number]): Branch => {
    const { id, folder, tests, kind, declared_by, uses, file_count } = module
    const facts = [
      id,
      listed([folder, ...tests], MOST_NAMED),
      declared_by && `(${kind})`,
      uses.length > 0 && `uses ${listed(uses.map(shortName), MOST_NAMED)}`,
    ]
    return {
      margin: count(file_count, 'file'),
      label: facts.filter(Boolean).join('  '),
      children: (children.get(id) ?? []).map(branchOf),
    }
  }
  return drawTrees((children.get(null) ?? []).map(branchOf))
}
