import baselineShape, { type DriftBaseline, type Pair } from '#schemas/drift-baseline'
import { Refusal } from '../../base/errors/refusal.ts'
import { replaceJson } from '../../base/files/files.ts'
import { compareBytes, sortedByBytes } from '../../base/files/paths.ts'
import { jsonOrUndefined } from '../../base/json/json.ts'
import { parseShaped } from '../../base/json/shape.ts'
import { DRIFT_BASELINE } from '../../base/project/file-names.ts'
import { readNamedFile } from '../../cli/read.ts'
import type { Tree } from '../load/tree.ts'
import { pairKey } from './rules/module-imports.ts'

/** The drift that a project has accepted. It has no line numbers, so code may move within its file. */
export type Baseline = Omit<DriftBaseline, 'schema_version'>

export const EMPTY_BASELINE: Baseline = { imports: [], uses: [] }

export async function readBaseline(file: string): Promise<Baseline> {
  const { bytes, name } = await readNamedFile(file)
  return parseShaped(bytes, name, baselineShape, 'invalid_baseline').value
}

/** The baseline in the usual place of `tree`. One that is missing or invalid accepts nothing. */
export async function readBaselineIn(tree: Tree): Promise<Baseline> {
  if (tree.kind(DRIFT_BASELINE) !== 'file') return EMPTY_BASELINE
  await tree.prefetch([DRIFT_BASELINE])
  const value = jsonOrUndefined(new TextDecoder().decode(tree.content(DRIFT_BASELINE)))
  return baselineShape(value) ? value : EMPTY_BASELINE
}

export function toBaselineFile(baseline: Baseline): DriftBaseline {
  const { imports, uses, cycles = [], unread = [], unresolved = [] } = baseline
  return {
    schema_version: 1,
    imports: sortedUniquePairs(imports),
    uses: sortedUniquePairs(uses),
    ...(cycles.length > 0 && { cycles: sortedUniquePairs(cycles) }),
    ...(unread.length > 0 && { unread: sortedByBytes(new Set(unread)) }),
    ...(unresolved.length > 0 && { unresolved: sortedUnique(unresolved) }),
  }
}

export function writeBaseline(file: string, baseline: Baseline): void {
  try {
    replaceJson(file, toBaselineFile(baseline))
  } catch (error) {
    throw new Refusal({
      code: 'unwritable_file',
      detail: `the baseline cannot be written: ${(error as Error).message}`,
      remedy: 'Name a file in a folder that you may write.',
      location: { path: file },
    })
  }
}

/** Splits the current drift by whether `accepted` lists it. `stale` is what it lists that no longer drifts. */
export function compareWithBaseline<Drift extends Pair>(present: Drift[], baseline: Pair[]) {
  const [presentKeys, baselineKeys] = [present, baseline].map((all) => new Set(all.map(pairKey)))
  return {
    known: present.filter((pair) => baselineKeys?.has(pairKey(pair))),
    fresh: present.filter((pair) => !baselineKeys?.has(pairKey(pair))),
    stale: baseline.filter((pair) => !presentKeys?.has(pairKey(pair))),
  }
}

function sortedUniquePairs(pairs: Pair[]): Pair[] {
  return sortedUnique(pairs.map(({ from, to }) => ({ from, to })))
}

/** Sorted and unique, so that the baseline file changes only when the drift does. */
function sortedUnique<Entry extends Pair>(entries: Entry[]): Entry[] {
  return [...new Map(entries.map((entry) => [pairKey(entry), entry]))]
    .sort(([left], [right]) => compareBytes(left, right))
    .map(([, pair]) => pair)
}
