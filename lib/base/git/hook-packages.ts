/**
 * Node and npx look for packages in the folders above, so a worktree inside the primary checkout finds
 * that checkout's. One that lies elsewhere gets links to them while hooks run outside the sandbox.
 */

import {
  existsSync,
  mkdirSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { listIfPresent, statIfPresent } from '../files/files.ts'
import { isWithin } from '../files/paths.ts'
import { requireProject } from '../project/project.ts'
import { readOutsiders } from '../project/sandbox-settings.ts'
import { matchIgnoreRules } from './ignore-rules.ts'

const PACKAGES = 'node_modules'
export const LINKS_MARK = '.concorde-links'

/** The links are removed on disposal. They are in a real folder, since the rule `node_modules/` ignores no link. */
export async function linkPackagesForHooks(root: string): Promise<Disposable | undefined> {
  const project = requireProject(root)
  const { primary } = project
  const [folder, original] = [join(root, PACKAGES), join(primary, PACKAGES)]
  if (isWithin(root, primary) || statIfPresent(folder) || !existsSync(original)) return undefined
  if (readOutsiders(project).every((name) => name === '--check')) return undefined
  if ((await matchIgnoreRules(root, [`${PACKAGES}/${LINKS_MARK}`])).size === 0) return undefined
  mkdirSync(folder)
  writeFileSync(join(folder, LINKS_MARK), '')
  for (const { name } of listIfPresent(original))
    symlinkSync(join(original, name), join(folder, name))
  return { [Symbol.dispose]: () => removePackageLinks(root) }
}

/** Also removes those that a killed commit has left. Whatever else is in the folder by now stays. */
export function removePackageLinks(root: string): void {
  const folder = join(root, PACKAGES)
  if (!existsSync(join(folder, LINKS_MARK))) return
  const links = listIfPresent(folder).filter((entry) => entry.isSymbolicLink())
  for (const { name } of links) unlinkSync(join(folder, name))
  rmSync(join(folder, LINKS_MARK))
  if (listIfPresent(folder).length === 0) rmdirSync(folder)
}
