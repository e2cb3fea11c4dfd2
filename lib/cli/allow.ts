import { posix } from 'node:path'
import type { Grant } from '#schemas/grant'
import { usageError } from '../base/errors/refusal.ts'
import { PATH_REMEDY, pathProblem, wildcardHint } from '../base/files/paths.ts'
import { isGitMetadata, isReserved } from '../base/ownership/entries.ts'
import type { Parameter } from './declaration.ts'

export const ALLOW_PARAMETER = {
  type: 'ids',
  value: 'PATH',
  completes: 'files',
  help: 'Also make these files or folders writable, named from the root. Settings of agents, Git hooks and CI need this.',
} as const satisfies Parameter

export function withAllowed(grant: Grant, typed: string[] = []): Grant {
  if (typed.length === 0) return grant
  return { ...grant, allow: allowedPaths([...(grant.allow ?? []), ...typed]) }
}

/** The paths of `--allow` as a grant holds them. */
export function allowedPaths(typed: string[]): string[] {
  const paths = typed.map((each) => {
    const path = posix.normalize(each)
    const refuse = (problem: string, remedy: string) =>
      usageError(`--allow names "${each}", which ${problem}`, remedy)
    if (path === '.' || path === './') {
      throw refuse('is the whole project', 'Name the files or folders that are needed.')
    }
    const problem = pathProblem(path)
    if (problem) throw refuse(problem, PATH_REMEDY)
    if (wildcardHint(path)) throw refuse('has a wildcard', 'Name the folder, or each file.')
    if (isReserved(path) || isGitMetadata(path)) {
      throw refuse('no worker may ever write', 'Leave it out, and make that change yourself.')
    }
    return path
  })
  return [...new Set(paths)]
}
