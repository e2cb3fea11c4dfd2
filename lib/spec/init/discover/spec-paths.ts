import { listIfPresent } from '../../../base/files/files.ts'
import { withoutSlash } from '../../../base/files/paths.ts'
import { matchingIgnoreRules } from '../../../base/git/queries.ts'
import { GLOSSARY_NAME } from '../../edit/glossary.ts'
import { shortName } from '../../edit/identity.ts'
import { filesOf } from '../../load/model.ts'
import type { Repository } from '../../repository/repository.ts'
import type { Ground } from '../plan/plan.ts'
import { ROOT_MODULE } from '../plan/plan.ts'

/** Says where the glossary and the entry of each Module go: in a folder that holds nothing but these Specs. */
export async function entryPlaces(ground: Ground, repository: Repository, ids: string[]) {
  const tracked = new Set(await ground.tree.tracked())
  const [first, second] = freeFolders(ground, tracked)
  const usual = (folder: string, id: string) => `${folder}${shortName(id)}/module.md`
  const candidates = [first, second].flatMap((folder) => ids.map((id) => usual(folder, id)))
  const ignored = await matchingIgnoreRules(
    ground.tree.root,
    candidates.flatMap((path) => filesOf({ path })),
  )
  const isIgnored = (path: string) => filesOf({ path }).some((file) => ignored.has(file))

  const tracking = [first, second].find((folder) => !isIgnored(usual(folder, ROOT_MODULE)))
  if (!tracking) {
    repository.note(first, 'Git ignores the Specs here; change .gitignore before you commit them')
    return { glossary: first + GLOSSARY_NAME, entryOf: (id: string) => usual(first, id) }
  }
  // A rule such as "build/" or "coverage" also matches the folder of a Module of that name.
  const entryOf = (id: string) =>
    isIgnored(usual(tracking, id)) ? `${tracking}${id}/module.md` : usual(tracking, id)
  return { glossary: tracking + GLOSSARY_NAME, entryOf }
}

function freeFolders(ground: Ground, tracked: Set<string>): [string, string] {
  const free: string[] = []
  for (let number = 0; free.length < 2; number++) {
    const folder = ['specs/', 'concorde-specs/'][number] ?? `concorde-specs-${number}/`
    // A submodule that is not checked out is an empty folder.
    if (!tracked.has(withoutSlash(folder)) && holdsOnlyOurs(ground, folder)) free.push(folder)
  }
  return free as [string, string]
}

function holdsOnlyOurs(ground: Ground, folder: string): boolean {
  const { tree, written } = ground
  if (tree.kind(folder) !== 'folder') return tree.kind(folder) === 'missing'
  return listIfPresent(`${tree.root}/${folder}`).every(
    ({ name }) => written.has(folder + name) || holdsOnlyOurs(ground, `${folder}${name}/`),
  )
}
