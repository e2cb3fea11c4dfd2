/** git-crypt looks for its keys in each worktree's own Git folder, and a new worktree has none. */
import { cpSync, existsSync, mkdtempSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { findOwnGitFolder } from '../project/git-folders.ts'
import { shellCommand } from '../text/text.ts'
import { gitList } from './call.ts'

/** The settings with which a new worktree is checked out with the keys of the worktree at `root`. */
export async function listGitCryptSettings(root: string): Promise<string[]> {
  if (!existsSync(keysPath(root))) return []
  const pattern = '^filter\\.git-crypt(-.+)?\\.(smudge|clean)$'
  const entries = await gitList(root, ['config', '-z', '--get-regexp', pattern], { answers: [1] })
  return entries.map((entry) => {
    const key = /^filter\.git-crypt-(.+)\.\w+\n/.exec(entry)?.[1] ?? 'default'
    const flag = shellCommand([`--key-file=${join(keysPath(root), key)}`])
    // In a filter's command, Git gives "%" a meaning.
    return `${entry.replace('\n', '=')} ${flag.replaceAll('%', '%%')}`
  })
}

/** A copy and not a link, since `git-crypt lock` in the new worktree would delete the only key. */
export function copyGitCryptKeys(root: string, worktree: string): void {
  if (!existsSync(keysPath(root)) || existsSync(keysPath(worktree))) return
  const ownFolder = findOwnGitFolder(worktree)
  const draft = mkdtempSync(join(ownFolder, 'git-crypt-'))
  cpSync(keysPath(root), join(draft, 'keys'), { recursive: true, dereference: true })
  renameSync(draft, join(ownFolder, 'git-crypt'))
}

function keysPath(root: string): string {
  return join(findOwnGitFolder(root), 'git-crypt', 'keys')
}
