/** The checks and the proof that the task's runs, deliveries and merges recorded. */
import { join } from 'node:path'
import type { CheckResult } from '#schemas/check-report'
import type { Checked } from '#schemas/checked'
import type { CheckOutcome } from '#schemas/implement-output'
import type { ScenarioProof } from '#schemas/proof'
import readinessShape from '#schemas/readiness'
import type { CommandCheck, MergeFacts } from '#schemas/task-merged'
import type {
  Freshness,
  JudgedScenario,
  Source,
  SummaryCheck,
  SummaryChecks,
  SummaryMerge,
  SummaryProof,
} from '#schemas/task-summary'
import { readRecord, unlessDamaged } from '../../../base/files/stored.ts'
import { readCommit } from '../../../base/git/log.ts'
import { shellCommand } from '../../../base/text/text.ts'
import { readChecked } from '../../../kernel/records/checked.ts'
import { readLastAttempt } from '../../merge/attempts.ts'
import type { Subject, SubjectRun } from './subject.ts'

/** What one run or delivery found. */
interface CheckRecord extends Pick<Checked, 'tree' | 'skipped' | 'proof'> {
  source: Source
  results: SummaryCheck[]
}

/** The summary has a section for each of these. */
const SHOWN_ELSEWHERE = ['check', 'proof', 'review', 'scenario']

export async function readChecksAndProof(subject: Subject) {
  const found = [...subject.runs.map((run) => readRun(subject, run)), readDelivery(subject)]
  const records = (await Promise.all(found)).flatMap((record) => record ?? [])
  const withProof = selectLatest(records.filter(({ proof }) => proof)).at(-1)
  return { checks: combineChecks(selectLatest(records)), ...describeProof(withProof) }
}

/** What refused the present content when it was last validated. */
export async function readBlockers(subject: Subject): Promise<string[]> {
  const run = subject.runs.findLast(({ name }) => ['delivery', 'task-validation'].includes(name))
  if (run?.result?.status !== 'blocked') return []
  const { run_id: id, finished_at: at, tree } = run.result
  if ((await subject.sourceOf({ id, at, tree })).freshness !== 'current') return []
  return (readReadiness(subject, run)?.blocking ?? [])
    .filter(({ kind }) => !SHOWN_ELSEWHERE.includes(kind))
    .map(({ kind, ref, detail }) =>
      detail.includes(ref) || kind === 'commit' ? detail : `${ref}: ${detail}`,
    )
}

export function readMerge({ task }: Subject): SummaryMerge | null {
  const attempt = readLastAttempt(task, 'merge')
  if (!attempt) return null
  const { project_checks = [], checks = [] } = attempt.data as Partial<MergeFacts>
  return {
    status: attempt.node.status,
    error: attempt.node.error?.detail ?? null,
    checks: [...project_checks.map(fromResult), ...checks.map(fromCommand)],
  }
}

/** The records of the present content if there are any, or else those of the content that was checked last. */
function selectLatest(records: CheckRecord[]): CheckRecord[] {
  const current = records.filter(({ source }) => source.freshness === 'current')
  const last = records.at(-1)
  if (current.length > 0) return current
  return records.filter((each) => each === last || (each.tree && each.tree === last?.tree))
}

/** A review runs fewer checks than a delivery does, so each check's last result counts. */
function combineChecks(records: CheckRecord[]): SummaryChecks | null {
  const last = records.at(-1)
  if (!last) return null
  const results = new Map(records.flatMap((each) => each.results).map((it) => [it.check, it]))
  return {
    source: last.source,
    results: [...results.values()],
    not_run: last.skipped
      .filter(({ check_id }) => !results.has(check_id))
      .map(({ check_id: check, reason }) => ({
        check,
        reason: reason.includes('--readiness') ? 'it runs only at delivery' : reason,
      })),
  }
}

function describeProof(record: CheckRecord | undefined) {
  if (!record?.proof) return { proof: null, scenarios: [] }
  const { source } = record
  const { scenarios, tests, loosened } = record.proof
  const judged = scenarios.map((scenario) => toJudged(scenario, source.freshness))
  const proof: SummaryProof = {
    source,
    still_proved: scenarios.filter(({ changed, status }) => !changed && status === 'proved').length,
    broken: judged.filter(({ lost, status }) => lost || status === 'failed'),
    tests,
    loosened: loosened.map(({ check_id, path, change }) => ({ check: check_id, path, change })),
  }
  return { proof, scenarios: judged }
}

function toJudged(scenario: ScenarioProof, freshness: Freshness): JudgedScenario {
  const { id, status, lost = false, fails_without_change = null, reason = null, tests } = scenario
  return { id, status, freshness, lost, fails_without_change, reason, tests }
}

async function readRun(subject: Subject, run: SubjectRun): Promise<CheckRecord | undefined> {
  const { id, path, ended_at, started_at } = run.node
  const at = ended_at ?? started_at ?? ''
  const checked = unlessDamaged(() => readChecked(path), subject.onDamage)
  if (checked) {
    const source = await subject.sourceOf({ id, at, tree: checked.tree })
    return { ...checked, source, results: checked.checks.map(fromResult) }
  }
  // Release 0.1.0 recorded only the outcomes, and only a delivery's commit shows what they were for.
  const output = run.result?.output as { checks?: CheckOutcome[]; commit?: string } | undefined
  const outcomes = readReadiness(subject, run)?.checks ?? output?.checks ?? []
  const results = outcomes.flatMap((each) => {
    const outcome = 'status' in each ? each.status : each.outcome
    // A survey's output lists checks too, but has not run them.
    return outcome ? toBareCheck(each.check, outcome === 'timed_out' ? 'timeout' : outcome) : []
  })
  if (results.length === 0 && !output?.commit) return undefined
  const tree = await findTreeOf(subject, output?.commit)
  return { tree, source: await subject.sourceOf({ id, at, tree }), results, skipped: [] }
}

/** `task deliver`, in a project without the part method. */
async function readDelivery(subject: Subject): Promise<CheckRecord | undefined> {
  const attempt = readLastAttempt(subject.task, 'delivery')
  const { checks, commit } = (attempt?.data ?? {}) as { checks?: CommandCheck[]; commit?: string }
  if (!attempt || !checks) return undefined
  const { id, started_at: at } = attempt.node
  const tree = await findTreeOf(subject, commit)
  const source = await subject.sourceOf({ id, at, tree })
  return { tree, source, results: checks.map(fromCommand), skipped: [] }
}

async function findTreeOf({ root }: Subject, commit: string | undefined) {
  return commit && (await readCommit(root, commit).catch(() => undefined))?.tree
}

function readReadiness({ onDamage }: Subject, { node }: SubjectRun) {
  const file = join(node.path, 'readiness.json')
  return unlessDamaged(() => readRecord(file, readinessShape), onDamage)
}

function fromResult(result: CheckResult): SummaryCheck {
  const { check_id, status, confinement, seconds, tests, base } = result
  return {
    check: check_id,
    status,
    confinement,
    seconds,
    tests: tests ? { passed: tests.passed, failed: tests.failed, skipped: tests.skipped } : null,
    fails_on_base: base?.same_failure ?? false,
  }
}

function fromCommand({ argv, exit_code, confinement, seconds }: CommandCheck): SummaryCheck {
  const status = exit_code === 0 ? 'passed' : exit_code === -1 ? 'timeout' : 'failed'
  return { ...toBareCheck(shellCommand(argv), status), confinement, seconds }
}

function toBareCheck(check: string, status: SummaryCheck['status']): SummaryCheck {
  return { check, status, seconds: null, tests: null, fails_on_base: false }
}
