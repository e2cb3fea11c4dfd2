import type { Edge } from '#schemas/drift-edges'
import { isDirectoryEntry } from '../../base/files/paths.ts'
import type { Specs } from '../load/model.ts'
import { openSpecs } from '../load/specs.ts'
import { Codebase } from './codebase/codebase.ts'
import type { Import } from './codebase/imports.ts'
import { languageOf } from './codebase/languages.ts'
import { resolveEdges } from './edges.ts'
import { markGeneratedImports } from './generated.ts'
import { READERS } from './readers.ts'
import { findCycleEdges } from './rules/cycles.ts'
import { judgeImports } from './rules/judge.ts'
import {
  countDependencies,
  crossesModules,
  findBoundImports,
  pairKey,
} from './rules/module-imports.ts'
import { readSources } from './sources.ts'
import { findUnreadFiles } from './unread.ts'
import { findUsesWithoutImport } from './uses.ts'

export type ImportAnalysis = Awaited<ReturnType<typeof analyzeWorktree>>

/**
 * Compares the imports of the worktree, or of its commit `at`, with the Specs there. `edges` adds
 * another tool's imports, with paths relative to `folder`.
 */
export async function analyzeWorktree(root: string, folder: string, edges: Edge[], at?: string) {
  const specs = await openSpecs(root, { at, listing: true })
  specs.faults.refuse()
  return analyzeImports(specs, root, folder, edges)
}

export async function analyzeImports(specs: Specs, root: string, folder: string, edges: Edge[]) {
  const codebase = await Codebase.load(root, specs)
  const { files, imports: own } = await readSources(codebase)
  await markGeneratedImports(codebase, own)
  const given = resolveEdges(codebase, folder, edges)
  const imports = [...own, ...notAmong(own, given)]

  const links = findBoundImports(codebase, imports)
  const crossing = links.filter(crossesModules)
  const dependencies = countDependencies(links)
  const read = new Set([...Object.keys(READERS), ...languagesOf(codebase, given)])
  // It goes through every file, and the gate does not ask for it.
  let unshown: ReturnType<typeof findUsesWithoutImport> | undefined
  const findUnshown = () => {
    unshown ??= findUsesWithoutImport(specs, codebase, dependencies, read)
    return unshown
  }
  return {
    specs,
    codebase,
    files,
    imports,
    links,
    crossing,
    violations: judgeImports(specs, codebase, imports),
    cycleEdges: findCycleEdges(crossing),
    dependencies: [...dependencies.values()],
    get unused() {
      return findUnshown().unused
    },
    get unjudged() {
      return findUnshown().unjudged
    },
    unread: await findUnreadFiles(codebase, read),
    notes: [
      ...codebase.notes,
      ...[...codebase.missingBases].map(([path, name]) => ({
        path,
        message: `it extends ${name}, which is missing`,
      })),
    ],
  }
}

/** Drops the given imports that we found ourselves, so that none is reported twice. */
function notAmong(own: Import[], given: Import[]): Import[] {
  const keyOf = ({ from, target }: Import) =>
    typeof target === 'object' ? pairKey({ from, to: target.path }) : undefined
  const known = new Set(given.length > 0 ? own.flatMap((each) => keyOf(each) ?? []) : [])
  return given.filter((each) => !known.has(keyOf(each) ?? ''))
}

/** The languages that the other tool must have read, judging by its edges. */
function languagesOf(codebase: Codebase, given: Import[]): string[] {
  const importers = given.filter(({ target }) => target !== 'unknown_importer')
  return [...new Set(importers.map(({ from }) => from))]
    .flatMap((from) => (from === '' || isDirectoryEntry(from) ? codebase.filesIn(from) : from))
    .flatMap((path) => languageOf(path) ?? [])
}
