/** Finds the changelog and the user documentation, which a change to any Module may need to edit. */
import { append, groupBy } from '../../../base/collections.ts'
import { foldersAbove, nameOf, parentOf, sortedByBytes } from '../../../base/files/paths.ts'
import { hasWildcard } from '../../../base/ownership/patterns.ts'
import type { PathLists } from '../../edit/realizations.ts'
import { isInSamples } from '../../repository/folder-names.ts'
import type { Repository } from '../../repository/repository.ts'
import { isSource } from './file-names.ts'
import type { Unit, UnitTree } from './units.ts'

const PROSE_PATTERN = '*.{md,mdx,rst,adoc}'
const PROSE = /\.(?:mdx?|rst|adoc)$/
const CHANGE_NOTES =
  /^(?:changes|change-?log|history|news|release[-_]?notes|authors|contributors|thanks)(?:\.txt)?$/i
const PACKAGE_NOTES = /^(?:readme|changes|change-?log|history|news)(?:\.(?:md|rst|adoc|txt))?$/i
const LICENCE = /^(?:licen[cs]e|copying)\b.*\.(?:md|rst|adoc)$/i

const DOCS = /^docs?\/$/i
/** Beside their pages, these may hold a whole site or program. */
const PAGES = /^(?:documentation|guides?|man|manual|website|wiki)\/$/i
const NOTES =
  /^(?:\.changeset|\.changes|changelog\.d|changelogs?|changes|news|newsfragments|releasenotes)\/$/i

/** The documentation of each unit that has any. The root also gets the text files at the top of the repository. */
export function findDocumentation<Member extends Unit>(
  repository: Repository,
  tree: UnitTree<Member>,
) {
  const patterns = new Map([
    [
      tree.root,
      [PROSE_PATTERN, ...repository.filesIn('').filter((path) => CHANGE_NOTES.test(path))],
    ],
  ])
  for (const unit of tree.units.filter(({ files }) => !files)) {
    const notes = repository.filesIn(unit.folder).filter((path) => PACKAGE_NOTES.test(nameOf(path)))
    for (const path of notes.filter((each) => !hasWildcard(each))) append(patterns, unit, path)
  }
  const trees = new Map<Member, string[]>()
  const folderOf = (path: string) =>
    foldersAbove(path).findLast((folder) =>
      [DOCS, PAGES, NOTES].some((name) => name.test(`${nameOf(folder)}/`)),
    )
  for (const [folder, files] of groupBy(repository.files, folderOf)) {
    if (!folder || isInSamples(parentOf(folder)) || hasWildcard(folder)) continue
    const [name, unit] = [`${nameOf(folder)}/`, tree.ownerOf(folder)]
    const pages = files.filter((path) => PROSE.test(path)).length
    const sources = files.filter(isSource).length
    const isWhole = DOCS.test(name)
      ? pages >= sources || (parentOf(folder) === '' && unit === tree.root)
      : NOTES.test(name) && sources === 0 && parentOf(folder) === unit.folder
    if (isWhole) append(trees, unit, folder)
    else if (pages > 0) append(patterns, unit, `${folder}**/${PROSE_PATTERN}`)
  }
  const isFree = (name: string) =>
    !repository.files.some((path) => path === name || path.startsWith(`${name}/`))
  if (['docs', 'doc'].every(isFree)) append(trees, tree.root, 'docs/')
  return (unit: Member): PathLists => ({
    patterns: patterns.get(unit),
    trees: sortedByBytes(trees.get(unit) ?? []),
  })
}

/** Text files at the top of the repository that an ordinary task should not change. */
export function licenceFiles(repository: Repository): string[] {
  return repository.filesIn('').filter((path) => LICENCE.test(path) && !hasWildcard(path))
}
