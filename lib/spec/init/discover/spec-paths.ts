import { listIfPresent } from '../../../base/files/files.ts'
import { withoutSlash } from '../../../base/files/paths.ts'
import { matchIgnoreRules } from '../../../base/git/ignore-rules.ts'
import { GLOSSARY_NAME } from '../../edit/glossary.ts'
import { shortName } from '../../edit/identity.ts'
import { filesOf } from '../../load/model.ts'
import type { Repository } from '../../repository/repository.ts'
import type { ProjectFiles } from '../plan/plan.ts'
import { ROOT_MODULE } from '../plan/plan.ts'

/** Says where the glossary and the entry of each Module go: in a folder that holds nothing but these Specs. */
export async function chooseSpecPaths(
  project: ProjectFiles,
  repository: Repository,
  ids: string[],
) {
  const tracked = new Set(await project.tree.tracked())
  const [first, second] = freeFolders(project, tracked)
  const usual = (folder: string, id: string) => `${folder}${shortName(id)}/module.md`
  const candidates = [first, second].flatMap((folder) => ids.map((id) => usual(folder, id)))
  const ignored = await matchIgnoreRules(
    project.tree.root,
    candidates.flatMap((path) => filesOf({ path })),
  )
  const isIgnored = (path: string) => filesOf({ path }).some((file) => ignored.has(file))

  const tracking = [first, second].find((folder) => !isIgnored(usual(folder, ROOT_MODULE)))
  if (!tracking) {
    repository.addNote(
      first,
      'Git ignores the Specs here; change .gitignore before you commit them',
    )
    return { glossary: first + GLOSSARY_NAME, entryOf: (id: string) => usual(first, id) }
  }
  // A rule such as "build/" or "coverage" also matches the folder of a Module of that name.
  const entryOf = (id: string) =>
    isIgnored(usual(tracking, id)) ? `${tracking}${id}/module.md` : usual(tracking, id)
  return { glossary: tracking + GLOSSARY_NAME, entryOf }
}

function freeFolders(project: ProjectFiles, tracked: Set<string>): [string, string] {
  const free: string[] = []
  for (let number = 0; free.length < 2; number++) {
    const folder = ['specs/', 'concorde-specs/'][number] ?? `concorde-specs-${number}/`
    // A submodule that is not checked out is an empty folder.
    if (!tracked.has(withoutSlash(folder)) && holdsOnlyProposedFiles(project, folder))
      free.push(folder)
  }
  return free as [string, string]
}

function holdsOnlyProposedFiles(project: ProjectFiles, folder: string): boolean {
  const { tree, written } = project
  if (tree.kind(folder) !== 'folder') return tree.kind(folder) === 'missing'
  return listIfPresent(`${tree.root}/${folder}`).every(
    ({ name }) =>
      written.has(folder + name) || holdsOnlyProposedFiles(project, `${folder}${name}/`),
  )
}
