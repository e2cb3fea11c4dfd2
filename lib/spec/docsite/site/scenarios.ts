import type { ScenarioCoverage } from '#schemas/coverage'
import type { LastResult } from '#schemas/promises-shown'
import type { ProofStatus } from '#schemas/proof'
import { requireProject } from '../../../base/project/project.ts'
import { readLastResults } from '../../../base/proof/last-proof.ts'
import { readDeclarations } from '../../declarations/declarations.ts'
import type { Specs } from '../../load/model.ts'
import { computeCoverage } from '../../queries/coverage.ts'

export type Status = ProofStatus | 'stale' | 'not run'

/** Each status and its meaning, those that need attention first. */
export const STATUSES: Record<Status, string> = {
  failed: 'One of its tests failed.',
  weakened: 'An earlier version of its test fails on this code.',
  skipped: 'None of its tests really ran.',
  untested: 'No test declares it.',
  unknown: 'The checks ran, but gave no result for its tests.',
  stale: 'Files have changed since its tests ran.',
  'not run': 'A test declares it, but there is no result.',
  proved: 'A test of it passed on these files, and none failed.',
}

export interface Scenario extends Omit<ScenarioCoverage, 'status'> {
  status: Status
  hasCode: boolean
  /** Absent if the status is told from the source alone. */
  result?: LastResult
}

/** Every scenario, with what `prove` last found. No test is run. */
export async function readScenarios(specs: Specs): Promise<Scenario[]> {
  const { scenarios } = computeCoverage(specs, (await readDeclarations(specs)).valid, [])
  const results = await readLastResults(requireProject(specs.tree.root))
  return scenarios.map((scenario) => ({
    ...scenario,
    hasCode: scenario.status !== 'exempt',
    ...judge(scenario, results.get(scenario.id)),
  }))
}

function judge(
  { status, tests }: ScenarioCoverage,
  result: LastResult | undefined,
): Pick<Scenario, 'status' | 'result'> {
  if (result && !result.stale) return { status: result.status, result }
  if (status !== 'covered') return { status: tests.length > 0 ? 'skipped' : 'untested' }
  return { status: result ? 'stale' : 'not run', result }
}
