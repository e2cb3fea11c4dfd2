import type { Location } from '../../base/errors/refusal.ts'
import { sortedByBytes } from '../../base/files/paths.ts'
import { allBindings, listOwnedFiles } from '../grant/bindings.ts'
import type { SpecModule, Specs } from '../load/model.ts'
import { findLineMarks } from './any-language.ts'
import type { MarkError, TestDeclaration } from './declaration.ts'
import { findJavascriptMarks } from './javascript.ts'
import { findPythonMarks } from './python.ts'
import { readCandidateSources } from './sources.ts'

export interface Declarations {
  /** By path, then line. */
  valid: TestDeclaration[]
  malformed: (MarkError & { location: Location })[]
}

const LANGUAGES = [
  { files: /\.py$/, marksIn: findPythonMarks, test: 'def or class' },
  { files: /\.[cm]?[jt]sx?$/, marksIn: findJavascriptMarks, test: 'it, test or describe call' },
]
const ANY_LANGUAGE = { marksIn: findLineMarks, test: 'code' }

/** Reads the test declarations in the worktree's bound files, without running any of them. */
export async function readDeclarations(root: string, specs: Specs): Promise<Declarations> {
  const bound = sortedByBytes(new Set(await listOwnedFiles(specs, allBindings(specs))))
  const { valid, malformed }: Declarations = { valid: [], malformed: [] }
  for (const { path, text } of readCandidateSources(root, bound)) {
    const { marksIn, test } = markReaderFor(path)
    for (const { line, ids, name, error } of marksIn(text)) {
      if (error || name === undefined) {
        malformed.push({ location: { path, line }, ...(error ?? noTestError(test)) })
        continue
      }
      for (const scenario_id of new Set(ids)) valid.push({ scenario_id, path, line, name })
    }
  }
  return { valid, malformed }
}

export function markReaderFor(path: string) {
  return LANGUAGES.find(({ files }) => files.test(path)) ?? ANY_LANGUAGE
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
