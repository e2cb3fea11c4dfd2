/** Runs the checks, judges each scenario by their results, and compares all of that with the base. */
import { readFileSync } from 'node:fs'
import type { CheckRun } from '#schemas/check-report'
import type { ScenarioCoverage } from '#schemas/coverage'
import type { Proof, ScenarioProof } from '#schemas/proof'
import { append } from '../../base/collections.ts'
import { isWithin } from '../../base/files/paths.ts'
import { Scratch } from '../../base/files/scratch.ts'
import { listTrackedAndUntrackedFiles } from '../../base/git/list-files.ts'
import { CHECKS_FOLDER } from '../../base/project/checks-files.ts'
import type { Project } from '../../base/project/project.ts'
import { callCommand } from '../../cli/call.ts'
import { BaseExport, type BaseVersion } from '../../execution/checks/attempt/edits.ts'
import { reportNoChecks, runChecks } from '../../execution/checks/run/run-checks.ts'
import { type CheckSite, type SiteOptions, withCheckSite } from '../../execution/checks/run/site.ts'
import { type Selection, selectChecks } from '../../execution/checks/select/selection.ts'
import { openSpecs } from '../../spec/load/specs.ts'
import { readChangeSince } from '../../spec/queries/change.ts'
import { findRenamedPromises } from '../../spec/queries/changed-promises.ts'
import type { SourceTest } from '../../spec/tests/source-test.ts'
import { Comparison, type Worktree } from './comparison.ts'
import { Evidence } from './evidence.ts'
import { findLoosenedChecks } from './loosened.ts'
import { findTestChanges } from './other-tests.ts'
import { ProjectTests } from './project-tests.ts'
import { Runner, type TestRun } from './runner.ts'
import { compareScenario, judgeScenario } from './scenarios.ts'
import { toProof } from './verdict.ts'

const SPEC_FILE = /\.md(?:\.json)?$|^\.concorde\//i

export interface ProofRequest extends Omit<SiteOptions, 'command'> {
  modules: string[]
  base?: string
  /** Runs only the checks that `modules` and the change since `base` can affect. */
  affected: boolean
  shard?: string
  readiness: boolean
  /** Leaves out the comparison with the base if a check fails. */
  failFast: boolean
  jobs: number
}

export async function prove(project: Project, request: ProofRequest): Promise<Proof> {
  const { modules, affected, readiness } = request
  using base = request.base === undefined ? undefined : new BaseExport(project.root, request.base)
  const changedPaths = [...((await base?.load())?.edits.keys() ?? [])]
  const selection = await selectChecks(project, {
    modules,
    base: affected || modules.length > 0 ? request.base : undefined,
    readiness,
    dependents: true,
    only: [],
    shard: request.shard,
  })
  const judge = async (site?: CheckSite) => {
    const options = { jobs: request.jobs, base, reuse: true }
    const checks = site ? await runChecks(selection, site, options) : reportNoChecks(selection)
    return judgeChecks(
      project,
      { ...request, selection, checks, version: base },
      site && new Runner(site),
    )
  }
  const needsSandbox =
    selection.checks.length > 0 ||
    selection.skipped.length > 0 ||
    changedPaths.some((path) => isWithin(path, CHECKS_FOLDER))
  return await (needsSandbox
    ? withCheckSite(project, selection, { ...request, command: 'prove' }, judge)
    : judge())
}

interface Checked extends ProofRequest {
  selection: Selection
  checks: CheckRun
  version: BaseExport | undefined
}

async function judgeChecks({ root }: Project, checked: Checked, runner?: Runner): Promise<Proof> {
  const { selection, checks, modules, affected } = checked
  const base = await checked.version?.load()
  const found = { base: base?.commit ?? null, checks, scenarios: [], tests: [], loosened: [] }
  if (checked.failFast && !checks.passed) return toProof(found, [])

  const [covered, files] = await Promise.all([
    readScenarios(root, selection),
    listTrackedAndUntrackedFiles(root),
  ])
  const tests = new ProjectTests(root, files)
  const declaring = tests.inFiles(
    covered.flatMap((scenario) => scenario.tests.map(({ path }) => path)),
  )
  const runs = toTestRuns(selection, checks)
  const worktree: Worktree = {
    root,
    selection,
    tests,
    declared: declaring.filter(({ scenarios }) => scenarios.length > 0),
    modules: new Map(covered.map(({ id, module }) => [id, module])),
    renamed: base && selection.hasSpecs ? await readRenamedScenarios(root, base) : new Map(),
    evidence: new Evidence(
      runs,
      { name: 'one test alone', edits: new Map() },
      () => tests.listAll(),
      runner,
    ),
  }
  using scratch = new Scratch()
  const comparison = base && new Comparison(worktree, base, scratch, runner)
  const mayChangeSpecs = [...(base?.edits.keys() ?? [])].some((path) => SPEC_FILE.test(path))
  const reworded = mayChangeSpecs ? await readScenarios(root, selection, base?.commit) : []
  const changed = new Set(reworded.map(({ id }) => id))
  const [testsOf, formerTestsOf] = [
    byScenario(worktree.declared),
    byScenario(comparison?.declaredOnBase ?? []),
  ]

  const scenarios: ScenarioProof[] = []
  for (const scenario of covered) {
    if (!affected && modules.length > 0 && !modules.includes(scenario.module)) continue
    const { id } = scenario
    const change = {
      changed: changed.has(id),
      tests: testsOf.get(id) ?? [],
      formerTests: formerTestsOf.get(id) ?? [],
    }
    const judged = await judgeScenario(scenario, change.tests, worktree.evidence)
    const proof = comparison ? await compareScenario(judged, change, comparison) : judged
    const isUnaffected = !selection.modules.includes(proof.module) && !proof.changed && !proof.lost
    if (!affected || !isUnaffected || ['proved', 'failed'].includes(proof.status))
      scenarios.push(proof)
  }
  if (!comparison) return toProof({ ...found, scenarios }, runs)

  const lost = new Set(scenarios.flatMap(({ id, lost }) => (lost ? id : [])))
  const testChanges = await findTestChanges(comparison, (test) =>
    test.scenarios.some((id) => lost.has(id)),
  )
  const loosened = runner ? await findLoosenedChecks(comparison, runner) : []
  return toProof({ ...found, scenarios, tests: testChanges, loosened }, runs)
}

/** With `base`, only those that the change adds or rewords. A project without Specs has none. */
async function readScenarios(
  root: string,
  { hasSpecs }: Selection,
  base?: string,
): Promise<ScenarioCoverage[]> {
  return hasSpecs ? (await callCommand({ root }, 'coverage', { base })).result.scenarios : []
}

/** Without these, a test could be weakened unseen by renaming its Module in the same change. */
async function readRenamedScenarios(root: string, { edits, commit }: BaseVersion) {
  if (![...edits.keys()].some((path) => path.endsWith('.md.json'))) return new Map<string, string>()
  return findRenamedPromises(await openSpecs(root), await readChangeSince(root, commit))
}

function toTestRuns({ defined, checks }: Selection, report: CheckRun): TestRun[] {
  return report.checks.flatMap(({ check_id, status, tests, log }) => {
    const check = defined.find(({ id }) => id === check_id)
    const words = checks.find(({ id }) => id === check_id)?.tests?.words ?? []
    const results = tests && JSON.parse(readFileSync(tests.file, 'utf8'))
    return check ? { check, words, passed: status === 'passed', results, log } : []
  })
}

function byScenario(tests: SourceTest[]): Map<string, SourceTest[]> {
  const map = new Map<string, SourceTest[]>()
  for (const test of tests) for (const id of test.scenarios) append(map, id, test)
  return map
}
