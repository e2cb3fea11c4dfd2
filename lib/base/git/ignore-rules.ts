import { join } from 'node:path'
import { statIfPresent } from '../files/files.ts'
import { foldersAbove, withoutSlash } from '../files/paths.ts'
import { gitList, joinWithNul, type Repo } from './call.ts'
import { listTrackedFiles } from './list-files.ts'
import { readPathSettings } from './path-settings.ts'

/** Those of `paths` that the ignore rules match, whether or not they exist. */
export async function matchIgnoreRules(repo: Repo, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set()
  // Without "./", Git would read a leading colon as pathspec magic.
  const input = joinWithNul(paths.map((path) => `./${path}`))
  const args = ['check-ignore', '-z', '--no-index', '--stdin']
  const matches = await gitList(repo, args, { input, answers: [1] })
  return new Set(matches.map((path) => path.slice('./'.length)))
}

/** Those of `paths` that Git ignores in the worktree: a rule matches them, and they are not tracked. */
export async function selectIgnored(root: string, paths: string[]): Promise<Set<string>> {
  // Git refuses to say anything about a path that leads through a link.
  const isLink = (folder: string) =>
    statIfPresent(join(root, withoutSlash(folder)))?.isSymbolicLink()
  const ignored = await matchIgnoreRules(
    root,
    paths.filter((path) => !foldersAbove(path).some(isLink)),
  )
  if (ignored.size > 0) for (const path of await listTrackedFiles(root)) ignored.delete(path)
  return ignored
}

/** Like `matchIgnoreRules`, but with the `.gitignore` files of `copy`, a copy of the worktree. */
export function matchIgnoreRulesOfCopy(gitFolder: string, copy: string, paths: string[]) {
  return matchIgnoreRules({ root: copy, env: { GIT_DIR: gitFolder, GIT_WORK_TREE: copy } }, paths)
}

/** The file of ignore rules that the user has for all repositories. It may not exist. */
export async function findUserIgnoreFile(root: string): Promise<string> {
  return (await readPathSettings(root)).userIgnoreFile
}
