/** What is uncommitted in a worktree, whatever the user has set `git status` to show. */
import { toProjectPath } from '../project/subfolder.ts'
import { gitLines, gitList, literalPathspec, prefixOf } from './call.ts'

export interface StatusEntry {
  path: string
  isStaged: boolean
  isUntracked: boolean
}

export interface StatusQuery {
  /** Only what is at or below these paths. An empty list finds nothing. */
  paths?: string[]
  except?: string
  withIgnored?: boolean
  /** Also what lies outside a project that is a subfolder. */
  withOutside?: boolean
  withoutSubmodules?: boolean
  /** Lets Git save its index if it can, as a plain `git status` does. That locks the index for a moment. */
  refreshIndex?: boolean
}

const STATUS = ['status', '--no-renames', '--untracked-files=all']

/** The staged, changed and untracked files. */
export async function readStatus(root: string, query: StatusQuery = {}): Promise<StatusEntry[]> {
  const { paths, except, withIgnored, withOutside, withoutSubmodules, refreshIndex } = query
  const repo = { root, env: refreshIndex ? { GIT_OPTIONAL_LOCKS: '1' } : undefined }
  if (paths?.length === 0) return []
  const prefix = prefixOf(root)
  const everything = prefix ? [withOutside ? ':/' : '.'] : []
  const lines = await gitList(repo, [
    ...[...STATUS, '--porcelain', '-z', ...(withIgnored ? ['--ignored'] : [])],
    `--ignore-submodules=${withoutSubmodules ? 'all' : 'none'}`,
    ...['--', ...(paths?.map(literalPathspec) ?? everything)],
    ...(except ? [`:(exclude,literal)${except}`] : []),
  ])
  return lines.map((line) => ({
    path: toProjectPath(prefix, line.slice('XY '.length)),
    isStaged: /^[^ ?!]/.test(line),
    isUntracked: line.startsWith('??'),
  }))
}

/** Where HEAD is, and whether all is committed. `commit` is undefined before the first commit. */
export async function summarizeStatus(root: string) {
  const flags = ['--porcelain=v2', '--branch', '--ignore-submodules=none']
  const lines = await gitLines(root, [...STATUS, ...flags])
  return {
    commit: /^# branch\.oid (\w+)$/.exec(lines[0] ?? '')?.[1],
    isDetached: lines.includes('# branch.head (detached)'),
    isClean: lines.every((line) => line.startsWith('#')),
  }
}
