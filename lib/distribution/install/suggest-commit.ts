import { isWithin } from '../../base/files/paths.ts'
import { readStatus } from '../../base/git/status.ts'
import { commitHint } from '../../cli/text/commit-hint.ts'
import type { PlannedChanges } from './changes.ts'

/** The command that commits the applied changes, or `''` if Git sees none of them. */
export async function suggestCommit(
  { project, paths }: PlannedChanges,
  subject: string,
): Promise<string> {
  const written = [...new Set(paths.map((it) => (it.startsWith('.concorde/') ? '.concorde' : it)))]
  const uncommitted = await readStatus(project.root, { paths: written })
  const named = written.filter((each) => uncommitted.some(({ path }) => isWithin(path, each)))
  return named.length > 0 ? commitHint(project.root, named, subject) : ''
}
