import type { Location } from '../../base/errors/refusal.ts'
import { sortedByBytes } from '../../base/files/paths.ts'
import { allBindings, ownedFiles } from '../grant/bindings.ts'
import type { SpecModule, Specs } from '../load/model.ts'
import { lineMarks } from './any-language.ts'
import type { Flaw, TestDeclaration } from './declaration.ts'
import { javascriptMarks } from './javascript.ts'
import { pythonMarks } from './python.ts'
import { sourcesAmong } from './sources.ts'

export interface Declarations {
  /** By path, then line. */
  sound: TestDeclaration[]
  malformed: (Flaw & { location: Location })[]
}

const LANGUAGES = [
  { files: /\.py$/, marksIn: pythonMarks, test: 'def or class' },
  { files: /\.[cm]?[jt]sx?$/, marksIn: javascriptMarks, test: 'it, test or describe call' },
]
const ANY_LANGUAGE = { marksIn: lineMarks, test: 'code' }

/** What the bound files of the worktree at `root` declare. None of them is run. */
export async function readDeclarations(root: string, specs: Specs): Promise<Declarations> {
  const bound = sortedByBytes(new Set(await ownedFiles(specs, allBindings(specs))))
  const { sound, malformed }: Declarations = { sound: [], malformed: [] }
  for (const { path, text } of sourcesAmong(root, bound)) {
    const { marksIn, test } = languageOf(path)
    for (const { line, ids, name, flaw } of marksIn(text)) {
      if (flaw || name === undefined) {
        malformed.push({ location: { path, line }, ...(flaw ?? nothingFollows(test)) })
        continue
      }
      for (const scenario_id of new Set(ids)) sound.push({ scenario_id, path, line, name })
    }
  }
  return { sound, malformed }
}

export function languageOf(path: string) {
  return LANGUAGES.find(({ files }) => files.test(path)) ?? ANY_LANGUAGE
}

/** A Module that binds nothing has no code yet, so nothing is there to test. */
export function owesTests(module: SpecModule | undefined): boolean {
  return module !== undefined && module.bindings.length > 0
}

function nothingFollows(test: string): Flaw {
  return {
    detail: `a declaration stands above its test, and no ${test} follows this one`,
    remedy: 'Move the line directly above the test that it speaks of, or delete it.',
  }
}
