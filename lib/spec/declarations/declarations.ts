import type { Location } from '../../base/errors/refusal.ts'
import { sortedByBytes } from '../../base/files/paths.ts'
import { OwnedFiles } from '../grant/owned-files.ts'
import type { SpecModule, Specs } from '../load/model.ts'
import { scanFiles } from '../load/scans.ts'
import type { MarkError } from '../tests/code/mark.ts'
import { describeTestIn, mayHoldTests, readOutline } from '../tests/languages/languages.ts'
import { findLeaves } from '../tests/leaves.ts'
import type { TestDeclaration } from './declaration.ts'
import { createCandidateReader, hasDeclarationInUtf16 } from './sources.ts'

export interface Declarations {
  /** By path, then line. */
  valid: TestDeclaration[]
  malformed: (MarkError & { location: Location })[]
}

const DECODER = new TextDecoder()

const IN_UTF16: MarkError = {
  detail: 'the file has declarations, which cannot be read because it is saved as UTF-16',
  remedy: 'Save it with the encoding UTF-8.',
}

/** Reads the test declarations in the bound files, or in those among `only`, without running any. */
export async function readDeclarations(specs: Specs, only?: string[]): Promise<Declarations> {
  const { tree } = specs
  const watch = only ? undefined : tree.watch()
  const wanted = only && new Set(only)
  const bound = (await OwnedFiles.of(specs)).listAll()
  const paths = bound.filter((path) => (!wanted || wanted.has(path)) && mayHoldTests(path))
  await tree.prefetch(paths)
  const scanner = {
    name: 'declarations',
    read: createCandidateReader(tree),
    scan: scanDeclarations,
  }
  const { results } = scanFiles(tree, scanner, paths, { isPartial: !!only, watch: await watch })
  const { valid, malformed }: Declarations = { valid: [], malformed: [] }
  for (const path of sortedByBytes(results.keys())) {
    const found: Declarations = JSON.parse(results.get(path)?.value as string)
    for (const each of found.valid) valid.push(each)
    for (const each of found.malformed) malformed.push(each)
  }
  return { valid, malformed }
}

/** As JSON, which the index loads faster than objects. */
function scanDeclarations(bytes: Buffer, path: string): string {
  const { valid, malformed }: Declarations = { valid: [], malformed: [] }
  if (hasDeclarationInUtf16(bytes)) {
    return JSON.stringify({ valid, malformed: [{ location: { path, line: 1 }, ...IN_UTF16 }] })
  }
  // The ids in a Latin-1 file are still ASCII, so invalid bytes are tolerated.
  const outline = readOutline(path, DECODER.decode(bytes).replace(/\r\n?/g, '\n'))
  const running = new Set(
    findLeaves(outline).flatMap(({ skip, lineage }) => (skip === 'always' ? [] : lineage)),
  )
  for (const { line, ids, name, node, error } of outline.marks) {
    if (error || !node || name === undefined) {
      malformed.push({ location: { path, line }, ...(error ?? noTestError(describeTestIn(path))) })
      continue
    }
    const skipped = !running.has(node) || undefined
    for (const scenario_id of new Set(ids)) valid.push({ scenario_id, path, line, name, skipped })
  }
  return JSON.stringify({ valid, malformed })
}

/** A Module that binds nothing has no code yet, so nothing is there to test. */
export function needsTests(module: SpecModule | undefined): boolean {
  return module !== undefined && module.bindings.length > 0
}

function noTestError(test: string): MarkError {
  return {
    detail: `a declaration must be above its test, but no ${test} follows this one`,
    remedy: 'Move the line directly above the test that it belongs to, or delete it.',
  }
}
