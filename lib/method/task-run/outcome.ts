/** How `task run` ended for a task, and the command that goes on from there. */
import { existsSync } from 'node:fs'
import type { TaskOutcome } from '#schemas/task-run'
import { findQuestion } from '../../base/errors/question.ts'
import { unlessDamaged } from '../../base/files/stored.ts'
import { readPullRequestSettings } from '../../base/project/pull-request-settings.ts'
import { redact } from '../../base/secrets/known.ts'
import { shellCommand } from '../../base/text/text.ts'
import { recordTaskEnd } from '../../kernel/activity/record.ts'
import { readFacts, type TaskFacts } from './facts.ts'
import { findCurrentReview, listOpenFindings } from './review.ts'
import { findLastTurn, WRITING_RUNS } from './run-queries.ts'
import { Stop } from './stops.ts'
import type { RunningTask } from './task.ts'

const REPORTER = { level: 'command', actor: 'concorde task run' } as const

/** After these errors, a limit that is used up would stop the next call before it did anything. */
const NEEDS_ROUNDS = [
  'rounds_used',
  'checks_failed',
  'not_proved',
  'worker_blocked',
  'changes_required',
  'audit_violation',
  'new_structural_errors',
  'worker_timeout',
]

/** Tells whoever watches how the task ended, and lets another `task run` have it. */
export async function recordEnd(task: RunningTask): Promise<void> {
  if (!task.lock) return
  // A step that failed has still spent something, and may have changed files.
  if (task.error && task.modules.length > 0) {
    task.facts = await readFacts(task.project, task.name).catch(() => task.facts)
  }
  const { outcome, error, next } = describeOutcome(task)
  const status = !error ? 'ok' : error.unhandled.reason === 'decision' ? 'blocked' : 'failed'
  const text = [error?.detail ?? `it is ${outcome}`, next && `Next: ${next}`].filter(Boolean)
  recordTaskEnd(task.project, task.name, status, text.join('. '))
  task.lock[Symbol.dispose]()
}

export function describeOutcome(task: RunningTask, isDetached = false): TaskOutcome {
  const { name, facts, steps, dependencies, warnings, proposal } = task
  const error = task.error?.toLink(REPORTER) ?? null
  const review = facts && findCurrentReview(facts)
  const done = facts?.record.closed ? 'merged' : task.call.hasPublished ? 'published' : 'delivered'
  const outcome = error ? 'stopped' : isDetached ? 'detached' : done
  return redact({
    task: name,
    outcome,
    state: facts?.record.state ?? null,
    modules: facts?.record.modules ?? task.modules,
    worktree: facts?.content ? facts.record.worktree : null,
    changed: facts?.content?.changed ?? [],
    has_conversation: hasConversation(facts),
    steps,
    review: review ? { run_id: review.id, open_findings: listOpenFindings(review).length } : null,
    rounds: facts ? { used: facts.used.rounds, limit: facts.limits.rounds } : null,
    cost_usd: facts
      ? { used: Number(facts.used.costUsd.toFixed(6)), limit: facts.limits.budgetUsd }
      : null,
    dependencies,
    proposal,
    question: findQuestion(error),
    findings: task.error instanceof Stop ? task.error.findings : undefined,
    pull_request: facts?.record.published?.url ?? undefined,
    warnings,
    error,
    next: chooseNextCommand(task, outcome),
  })
}

function hasConversation(facts: TaskFacts | undefined): boolean {
  const runs = facts?.content ? facts.runs : []
  return findLastTurn(runs, ...WRITING_RUNS) !== undefined
}

function chooseNextCommand(task: RunningTask, outcome: TaskOutcome['outcome']): string | null {
  const { name, project } = task
  // The merge may have removed the folder that the user's shell is in.
  if (outcome === 'merged')
    return existsSync(task.folder) ? null : shellCommand(['cd', project.root])
  if (outcome === 'published') return 'concorde task sync'
  if (outcome === 'detached') return `concorde task watch ${name}`
  if (outcome === 'delivered') {
    const publishes = unlessDamaged(() => readPullRequestSettings(project.root))
    return `concorde task run ${name} ${publishes ? '--publish' : '--merge'}`
  }
  if (task.error?.code === 'already_landed') return `concorde task sync ${name}`
  const own = task.error instanceof Stop ? task.error.flags : []
  if (own === null) return null
  const flags = [...listFlagsToRepeat(task), ...listRaisedLimits(task)]
  const kept = flags.filter(([flag = '']) => !own.includes(flag)).flat()
  return shellCommand(['concorde', 'task', 'run', name, ...kept, ...own])
}

/** What is on record with the task need not be given again. */
function listFlagsToRepeat(task: RunningTask): string[][] {
  const { request, modules } = task
  const isOpen = modules.length > 0
  const switches = [
    'merge',
    'publish',
    'yes',
    ...(isOpen ? [] : (['specify', 'no-review'] as const)),
  ] as const
  const values = isOpen
    ? []
    : (['goal', 'modules', 'allow', 'resolves', 'rounds', 'budget'] as const)
  const answer = findUnheardAnswer(task)
  return [
    ...values.flatMap((flag) => {
      const value = String(request[flag] ?? '')
      return value ? [[`--${flag}`, value]] : []
    }),
    ...switches.flatMap((flag) => (request[flag] ? [[`--${flag}`]] : [])),
    ...(answer === undefined ? [] : [['--answer', answer]]),
  ]
}

/** The answer is still needed if a limit or a failure kept it from every worker. */
function findUnheardAnswer({ request, call, facts, error }: RunningTask): string | undefined {
  const isHeard = facts?.runs.some(({ id, rounds }) => call.runs.includes(id) && rounds.length > 0)
  return isHeard || error?.code === 'nothing_to_answer' ? undefined : request.answer
}

function listRaisedLimits({ facts, error }: RunningTask): string[][] {
  if (!facts || !error) return []
  const { limits, used } = facts
  const needsRounds = used.rounds >= limits.rounds && NEEDS_ROUNDS.includes(error.code)
  // Only a review's first failure counts. Once one reviewer is cut off, no other is given money.
  const run = error.toLink(REPORTER).causes[0]
  const hasSpent = [error, run?.causes[0]].some((each) => each?.code === 'budget_spent')
  const budget = Math.ceil(2 * Math.max(limits.budgetUsd ?? 0, used.costUsd) * 100) / 100
  return [
    ...(needsRounds ? [['--rounds', `${used.rounds + limits.resumes + 1}`]] : []),
    ...(hasSpent ? [['--budget', `${budget}`]] : []),
  ]
}
