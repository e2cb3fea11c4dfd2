import type { PathImpact } from '#schemas/impact'
import type { Readiness } from '#schemas/readiness'
import { evidence } from '../../base/errors/refusal.ts'
import { count, listed } from '../../base/text/text.ts'
import { callCommand } from '../../cli/call.ts'
import type { Parameters } from '../../cli/declaration.ts'
import { Blocked } from '../../execution/runs/outcome.ts'
import type { Run } from '../../execution/runs/run.ts'
import { describeAllPassed } from '../steps/checks.ts'
import { findTaskBase } from '../steps/task-base.ts'
import type { Assessment } from './blockers.ts'

export const READINESS_PARAMETERS = {
  adoption: {
    type: 'switch',
    help: 'The Specs describe code that was there before, so new scenarios need no tests yet.',
  },
} as const satisfies Parameters

export function summarizeReadiness({ inputs, checks }: Readiness): string {
  return `${count(inputs.changed.length, 'changed path')}; the Specs are valid, and ${describeAllPassed(checks)}`
}

export function blockedBy(code: string, { blockers }: Assessment): Blocked {
  const refs = blockers.map(({ ref }) => ref)
  return new Blocked({
    code,
    reason: 'decision',
    explanation: 'validation reports, and repairs nothing',
    detail: `the workspace has ${count(blockers.length, 'blocker')}: ${listed([...new Set(refs)])}`,
    remedy: 'Put right what each cause reports, then run the command again.',
    causes: blockers.map(({ cause }) => cause),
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

/** A task that changes code needs a test for each scenario that it added or reworded. */
export async function findUnverifiedScenarios(run: Run, taskBase: string, paths?: PathImpact[]) {
  if (!paths?.some(({ kind }) => kind === 'bound')) return undefined
  const { root } = run.project
  const base = await findTaskBase(run.project, taskBase)
  const { scenarios } = (await callCommand({ root }, 'coverage', { base })).result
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
