import type { ErrorCode } from '../../base/errors/codes.ts'
import { Refusal } from '../../base/errors/refusal.ts'
import {
  isDirectoryEntry,
  pathProblem,
  wildcardHint,
  withoutSlash,
} from '../../base/files/paths.ts'
import { covers, isReserved } from '../../base/ownership/entries.ts'
import { ownershipOf } from '../grant/bindings.ts'
import { installedFiles } from '../load/configuration.ts'
import { filesOf, type SpecModule, type Specs } from '../load/model.ts'
import { NOT_A_FILE } from '../load/tree.ts'

/** Paths that a Module cannot take, with the message for each refusal. */
interface ForbiddenPaths {
  paths: string[]
  code: ErrorCode
  what: string
  remedy: string
}

const BIND_BESIDE = 'Bind the files and folders beside it instead.'

/** Checks that a child of `parent` may take each requested path, and returns the paths as entries. */
export async function checkPaths(
  specs: Specs,
  parent: SpecModule,
  asked: string[],
  newEntry: string,
): Promise<string[]> {
  const paths = await checkBindable(specs, asked, parent.entries, newEntry)
  refuseOverlap(paths, listPathsOfOthers(specs, parent))
  for (const path of paths) {
    const foreign = ownershipOf(specs)
      .of(path)
      .find(({ module }) => module !== parent.id)
    if (foreign) {
      const { code, what, remedy } = ownedByOther(foreign.module, parent)
      throw new Refusal({ code, detail: `${path} is ${what}`, remedy })
    }
  }
  return paths
}

/** Checks that a Module can bind each requested path, whoever has it now. `listed` may be ignored by Git. */
export async function checkBindable(
  specs: Specs,
  asked: string[],
  listed: string[],
  newEntry?: string,
): Promise<string[]> {
  const paths = [...new Set(asked.map((path) => asEntry(specs, path)))]
  refuseOverlap(paths, listForbiddenPaths(specs, newEntry))
  const [ignored] = await specs.tree.ignored(paths.filter((path) => !listed.includes(path)))
  if (ignored === undefined) return paths
  throw new Refusal({
    code: 'path_ignored',
    detail: `Git ignores ${ignored}, so no other checkout would have it`,
    remedy: 'Leave it out, or have Git track it first.',
  })
}

/** Whether `other` is `path` or lies below it, even under a name that a directory entry skips. */
export function containsPath(path: string, other: string): boolean {
  return isDirectoryEntry(path) ? other.startsWith(path) : other === path
}

export function isCoveredBy(path: string, entry: string): boolean {
  return isDirectoryEntry(entry) && covers(entry, path)
}

function refuseOverlap(paths: string[], forbidden: ForbiddenPaths[]): void {
  for (const { paths: barred, code, what, remedy } of forbidden) {
    for (const path of paths) {
      const other = barred.find((each) => containsPath(path, each) || isCoveredBy(path, each))
      if (other === undefined) continue
      const overlap = `${containsPath(path, other) ? 'holds' : 'lies in'} ${other}, which `
      const detail = `${path} ${other === path ? '' : overlap}is ${what}`
      throw new Refusal({ code, detail, remedy })
    }
  }
}

function asEntry(specs: Specs, path: string): string {
  const refuse = (problem: string, remedy: string) =>
    new Refusal({ code: 'invalid_path', detail: `the path "${path}" ${problem}`, remedy })
  const problem = pathProblem(path)
  if (problem) throw refuse(problem, 'Rename it, or leave it out.')
  if (isReserved(path))
    throw refuse('is in a reserved folder, which no Module can bind', 'Leave it out.')
  const kind = specs.tree.kind(path)
  if (kind === 'folder') return `${withoutSlash(path)}/`
  const mayComeLater =
    kind === 'missing' &&
    !wildcardHint(path) &&
    ownershipOf(specs).of(`${withoutSlash(path)}/`)[0]?.kind === 'tree'
  if (mayComeLater && isDirectoryEntry(path)) return path
  if (mayComeLater && !path.includes(',')) {
    throw refuse(
      NOT_A_FILE.missing,
      `Correct it. For a folder that does not exist yet, write "${path}/".`,
    )
  }
  if (kind !== 'file') {
    const hint = path.includes(',') ? 'Put spaces between paths, not commas. ' : wildcardHint(path)
    throw refuse(NOT_A_FILE[kind], `${hint}Name a real file or folder, from the current folder.`)
  }
  if (isDirectoryEntry(path)) throw refuse('is a file, not a folder', 'Drop the last "/".')
  return path
}

function listForbiddenPaths(specs: Specs, newEntry: string | undefined): ForbiddenPaths[] {
  const { documents, glossary, registry, tree } = specs
  const modules = [...specs.modules.values()]
  const specFiles = [...documents.keys()]
    .concat(newEntry ?? [])
    .flatMap((path) => filesOf({ path }))
  return [
    {
      paths: specFiles.concat(registry.path, glossary?.path ?? []),
      code: 'binds_spec',
      what: 'a file of the Specs',
      remedy: BIND_BESIDE,
    },
    {
      paths: installedFiles(tree).all,
      code: 'binds_installed',
      what: "a file of Concorde's installation",
      remedy: BIND_BESIDE,
    },
    ...modules.map(({ id, externals }) => ({
      paths: externals,
      code: 'binds_external' as const,
      what: `external material of ${id}`,
      remedy: BIND_BESIDE,
    })),
  ]
}

function listPathsOfOthers({ modules }: Specs, parent: SpecModule): ForbiddenPaths[] {
  return [...modules.values()]
    .filter((module) => module !== parent)
    .map(({ id, bindings }) => ({
      // A tree that contains the path is no conflict, because a deeper tree of the parent may own it.
      paths: bindings.map((it) => (it.kind === 'tree' ? withoutSlash(it.path) : it.path)),
      ...ownedByOther(id, parent),
    }))
}

function ownedByOther(id: string, parent: SpecModule): Omit<ForbiddenPaths, 'paths'> {
  return {
    code: 'path_owned',
    what: `bound by ${id}, and the parent is ${parent.id}`,
    remedy: `Leave that out, or first move it with: concorde module bind ${parent.id} PATH`,
  }
}
