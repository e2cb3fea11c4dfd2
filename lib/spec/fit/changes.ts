/** Turns the history into sets of today's source files that somebody changed together. */
import type { ModuleFit } from '#schemas/modules'
import { type ChangingCommit, readFileHistory } from '../../base/git/file-history.ts'
import { findCommit, isShallow } from '../../base/git/revisions.ts'
import { modulesNeededFor } from '../../base/ownership/ownership.ts'
import { languageOf } from '../drift/codebase/languages.ts'
import { ownershipOf } from '../grant/bindings.ts'
import type { Specs } from '../load/model.ts'
import { roleOfFile } from '../tests/file-roles.ts'

/** A commit that edits more source files is a reformatting, a licence header or a generated update. */
const MOST_FILES = 30

/** Where a project lists its mechanical commits, for `git blame`. */
const IGNORED_REVISIONS = '.git-blame-ignore-revs'

export interface ChangeHistory {
  /** The Module of each source file that counts. */
  owners: Map<string, string>
  /** The files of each commit that counts. */
  changes: string[][]
  commits: ModuleFit['commits']
  isShallow: boolean
}

export async function readChanges(specs: Specs, most: number): Promise<ChangeHistory> {
  const { tree } = specs
  const head = await findCommit(tree.root, tree.commit ?? 'HEAD')
  const [history, { files }] = await Promise.all([
    head ? readFileHistory(tree.root, head, most) : [],
    tree.listing(),
  ])
  const owners = findOwners(specs, files)
  const ignored = await readIgnoredRevisions(specs)
  const isMechanical = ({ commit, files }: ChangingCommit) =>
    ignored.some((id) => commit.startsWith(id)) ||
    files.filter(({ path, isEdited }) => isEdited && isSource(path)).length > MOST_FILES
  const edited = followRenames(history, new Set(files)).map((paths) =>
    paths.filter((it) => owners.has(it)),
  )
  const changes = history.flatMap((commit, index) =>
    commit.hasParent && !isMechanical(commit) && edited[index]?.length ? [edited[index]] : [],
  )
  const mechanical = history.filter(isMechanical).length
  return {
    ...{ owners, changes },
    commits: { read: history.length, counted: changes.length, mechanical },
    isShallow: history.some(({ hasParent }) => !hasParent) && (await isShallow(tree.root)),
  }
}

/** Tests, manifests and open files change along with everything. A shared file is on no side of a boundary. */
function findOwners(specs: Specs, files: string[]): Map<string, string> {
  const ownership = ownershipOf(specs)
  return new Map(
    files.filter(isSource).flatMap((path) => {
      const [owner, ...others] = modulesNeededFor(path, ownership.of(path))
      return owner && others.length === 0 ? [[path, owner] as const] : []
    }),
  )
}

function isSource(path: string): boolean {
  return languageOf(path) !== undefined && roleOfFile(path) === 'other'
}

/** For each commit, the present paths of the files that it edited. */
function followRenames(history: ChangingCommit[], present: Set<string>): string[][] {
  /** By a path as of the commit being read: the file's present path, or null if that file is gone. */
  const names = new Map<string, string | null>()
  const renamed = new Map<string, string>()
  const resolve = (path: string) => (names.has(path) ? (names.get(path) ?? null) : path)
  const edited = history.map(({ files }) => {
    const found = files.map((file) => ({ ...file, now: resolve(file.path) }))
    for (const { status, path } of found) if (status === 'D') names.set(path, null)
    for (const { from, now } of found) {
      if (from !== undefined) names.set(from, now)
      if (from !== undefined && now && !renamed.has(from)) renamed.set(from, now)
    }
    return found.flatMap(({ status, isEdited, now }) =>
      isEdited && status !== 'D' ? (now ?? []) : [],
    )
  })
  // A branch that began before a rename uses the old path, also in its later commits.
  const settle = (path: string) => (present.has(path) ? path : (renamed.get(path) ?? path))
  return edited.map((paths) => [...new Set(paths.map(settle))])
}

async function readIgnoredRevisions({ tree }: Specs): Promise<string[]> {
  if (tree.kind(IGNORED_REVISIONS) !== 'file') return []
  await tree.prefetch([IGNORED_REVISIONS])
  return (
    tree
      .content(IGNORED_REVISIONS)
      .toString()
      .toLowerCase()
      .match(/^[\ufeff \t]*[0-9a-f]{7,}/gm)
      ?.map((it) => it.trim()) ?? []
  )
}
