import { git } from '../../base/git/run.ts'
import { commitHint } from '../../cli/text/commit-hint.ts'
import type { Changes } from './changes.ts'

/** The commit to make once `changes` are applied, if Git sees any of them. */
export async function commitToMake({ project, paths }: Changes, subject: string): Promise<string> {
  const named: string[] = []
  for (const path of new Set(paths.map((it) => (it.startsWith('.concorde/') ? '.concorde' : it)))) {
    const status = ['status', '--porcelain', '--untracked-files=all', '--', `:(literal)${path}`]
    if ((await git(project.root, status)) !== '') named.push(path)
  }
  return named.length > 0 ? commitHint(project.root, named, subject) : ''
}
