import { extname } from 'node:path'
import { foldersAbove, pathProblem, withoutSlash } from '../../base/files/paths.ts'
import { selectIgnored } from '../../base/git/ignore-rules.ts'
import type { Codebase } from './codebase/codebase.ts'
import type { Import } from './codebase/imports.ts'

/**
 * Gives the reason `generated` to each import of a missing file that Git ignores, such as a build's
 * output. One in the folder of another Module stays `not_found`, since it may hide a dependency.
 * What lies in a submodule is external.
 */
export async function markGeneratedImports(codebase: Codebase, imports: Import[]): Promise<void> {
  const missing = imports.filter(({ target }) => target === 'not_found')
  if (missing.length === 0) return
  const { tree } = codebase
  const places = missing.flatMap((each) => each.places ?? []).filter((it) => !pathProblem(it))
  // Listing the repositories walks the whole worktree.
  const mayBeInside = await Promise.all(
    places.map((place) => tree.mayLieInRepository(`${withoutSlash(place)}/`)),
  )
  const repositories = mayBeInside.includes(true) ? (await tree.listing()).repositories : []
  const submodules = new Set(repositories.map((it) => `${withoutSlash(it)}/`))
  const isInSubmodule = (place: string) =>
    foldersAbove(`${place}/x`).some((it) => submodules.has(it))
  for (const each of missing) if (each.places?.some(isInSubmodule)) each.target = 'external'
  const suspects = missing
    .filter(({ target }) => target === 'not_found')
    .map((each) => ({ each, paths: listPossibleFiles(codebase, each) }))
  const asked = [...new Set(suspects.flatMap(({ paths }) => paths))]
  const ignored = await selectIgnored(codebase.root, asked)
  for (const { each, paths } of suspects) {
    if (paths.some((path) => ignored.has(path))) each.target = 'generated'
  }
}

function listPossibleFiles(codebase: Codebase, { from, places = [] }: Import): string[] {
  const users = codebase.ownersOf(from)
  const isOwnPlace = (place: string) =>
    // In Go, a generated package is imported from everywhere, and is none of its neighbours'.
    from.endsWith('.go') ||
    from.startsWith(codebase.folderAround(place)) ||
    codebase.ownersAround(place).every((owner) => users.includes(owner))
  // Git refuses to answer for a path outside the worktree, or inside a link.
  const canBeAsked = (place: string) =>
    !/^\.\.\/|^\/|\0|^$/.test(place) && place.length < 1000 && codebase.tree.kind(place) !== 'link'
  return places
    .filter((place) => !codebase.has(place) && canBeAsked(place) && isOwnPlace(place))
    .flatMap((place) =>
      extname(place) === ''
        ? [place + extname(from), `${place.replace(/\/$/, '')}/index${extname(from)}`]
        : place,
    )
}
