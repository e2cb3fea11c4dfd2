import type { Coverage } from '#schemas/coverage'
import type { Readiness } from '#schemas/readiness'
import { evidence, type Refusal } from '../../base/errors.ts'
import { git } from '../../base/git.ts'
import { requireCommit } from '../../base/git-queries.ts'
import { count, listed } from '../../base/text.ts'
import { askSpecs } from '../../cli/call.ts'
import { Blocked } from '../../execution/runs/ending.ts'
import type { Run } from '../../execution/runs/run.ts'
import type { Assessment } from './assess.ts'

export function readySummary({ inputs, checks }: Readiness): string {
  const verified =
    checks.length === 0 ? 'no check applies' : `${count(checks.length, 'check')} passed`
  return `${count(inputs.changed.length, 'changed path')}; the Specs are valid, and ${verified}`
}

export function blockedBy(code: string, { blockers }: Assessment, further?: Refusal): Blocked {
  const refs = blockers.map(({ ref }) => ref)
  return new Blocked({
    code,
    reason: 'decision',
    explanation: 'validation reports, and repairs nothing',
    detail: `the workspace has ${count(blockers.length, 'blocker')}: ${listed([...new Set(refs)])}`,
    remedy: 'Put right what each cause reports, then run the command again.',
    causes: [...blockers.map(({ cause }) => cause), ...(further ? [further] : [])],
  })
}

export function nothingToDeliver(base: string): Blocked {
  return new Blocked({
    code: 'nothing_to_deliver',
    reason: 'decision',
    detail: `the workspace does not differ from its base commit ${base}`,
    remedy:
      'If the task needed no change, end it with: concorde task close TASK --completed --note TEXT',
  })
}

/** A task that changes code owes a test to each scenario that it has added or reworded. */
export async function unverifiedScenarios(run: Run, { readiness, paths }: Assessment) {
  if (!paths?.some(({ kind }) => kind === 'bound')) return undefined
  const { root, primary } = run.project
  // What the task has merged in from the primary branch is not its own to test.
  const others = [readiness.inputs.base, await requireCommit(primary, 'HEAD')]
  const base = await git(root, ['merge-base', 'HEAD', ...others])
  const { scenarios } = await askSpecs<Coverage>(root, 'coverage', { base })
  const untested = scenarios.filter(({ status }) => status === 'uncovered')
  const facts = `${untested.length} of ${count(scenarios.length, 'changed scenario')} without a test`
  run.evidence.push(evidence('scenario-tests', base, facts))
  if (untested.length === 0) return undefined
  return new Blocked({
    code: 'unverified_scenarios',
    reason: 'decision',
    detail: `code has changed, and no test declares ${listed(untested.map(({ id }) => id))}`,
    evidence: untested.map(({ id, path, line }) => evidence('spec', `${path}:${line}`, id)),
    remedy: `Write a test for each, with a comment above it such as "verifies: ${untested[0]?.id}".`,
  })
}
