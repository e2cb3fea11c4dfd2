/** Each reason for which `task run` stops before a task is done. */

import type { Link } from '#schemas/link'
import type { RunResult } from '#schemas/run-result'
import type { TaskRecord } from '#schemas/task'
import type { Dependency, OpenFinding } from '#schemas/task-run'
import { findApiError } from '../../base/errors/api-error.ts'
import { codeFromData } from '../../base/errors/codes.ts'
import { findQuestion } from '../../base/errors/question.ts'
import { evidence, passedOn, Refusal, type RefusalFields } from '../../base/errors/refusal.ts'
import { count, listed, shellCommand, singleSpaced } from '../../base/text/text.ts'
import { costText } from '../../kernel/traces/words.ts'
import type { TaskFacts } from './facts.ts'
import type { PastRun } from './runs.ts'

interface WayOn {
  /** What the next `task run` needs besides the task's name. Null if no `task run` can go on. */
  flags?: string[] | null
  findings?: OpenFinding[]
}

export class Stop extends Refusal {
  readonly flags: string[] | null
  readonly findings: OpenFinding[] | undefined

  constructor(fields: RefusalFields, { flags = [], findings }: WayOn = {}) {
    super({ reason: 'decision', ...fields })
    this.flags = flags
    this.findings = findings
  }
}

const ANSWER = ['--answer', 'TEXT']

/** Of a worker's summary, in characters. */
const LONGEST_QUOTE = 400

export function workerBlocked({ name, result }: PastRun): Stop {
  const { fields } = passedOn(result?.error as Link, `the worker of ${name} needs an answer`)
  const remedy = 'Answer it. If it needs more Modules or paths, also give --modules or --allow.'
  return new Stop({ ...fields, remedy }, { flags: ANSWER })
}

/** The run's remedy may name the command that takes up its worker. `task run` is that command here. */
export function runFailed({ id, worktree }: TaskRecord, { name, error }: RunResult): Stop {
  const link = error as Link
  if (link.unhandled.reason === 'decision' && name === 'code_review' && findQuestion(link)) {
    const { fields } = passedOn(link, 'a reviewer needs an answer', 'worker_blocked')
    return new Stop({ ...fields, remedy: 'Answer it.' }, { flags: ANSWER })
  }
  const own: Record<string, string | false> = {
    not_resumable: 'Run the command again. A new worker then starts, and reads the decision log.',
    cancelled: 'Run the command again.',
    budget_spent: 'Raise the budget of the task.',
    checks_failed:
      link.unhandled.reason === 'exhausted' &&
      `Let the worker go on, with a hint in --answer if you have one. Or edit the files in ${worktree}.`,
  }
  const remedy =
    own[link.code] ||
    link.recommendation
      .replace(
        /^The findings so far .* then run: .*$/,
        'Fix the cause, then run the command again.',
      )
      .replace(
        /concorde run (?:implement|specify) (?:--continue|--goal( '[^']*'))|concorde run code_review --modules \S+/g,
        (_, goal) => `concorde task run ${id}${goal ? ` --answer${goal}` : ''}`,
      )
  const { code, evidence: reset } = findApiError(link) ?? { code: link.code, evidence: [] }
  const { fields } = passedOn(link, `${name}: ${link.detail}`, codeFromData(code))
  return new Stop({ ...fields, evidence: reset, remedy })
}

export function notReady(
  { worktree }: TaskRecord,
  run: PastRun,
  { isEdited }: { isEdited: boolean },
): Stop {
  const link = run.result?.error as Link
  const why = isEdited
    ? "The files were changed after the worker's last round, so no worker was sent to repair them. "
    : ''
  const advice = link.recommendation.replace(
    'Fix each problem, then check again: concorde task-validation',
    'Fix each problem.',
  )
  const remedy = `${why}In ${worktree}: ${advice}\nTo leave it to the worker, add: --answer 'Fix it'`
  return new Stop({ ...passedOn(link, link.detail).fields, remedy })
}

export function nothingChanged({ id }: TaskRecord, run: PastRun | undefined): Stop {
  const close = shellCommand([
    'concorde',
    'task',
    'close',
    id,
    '--completed',
    '--note',
    'No change was needed',
  ])
  return new Stop(
    {
      code: 'nothing_to_deliver',
      detail: `the task has changed no file, so there is nothing to review or deliver${quoteWorker(run)}`,
      remedy: `Tell the worker what is missing. If no change is needed, end the task with: ${close}`,
    },
    { flags: ANSWER },
  )
}

export function askedChangeNotMade(run: PastRun | undefined): Stop {
  return new Stop(
    {
      code: 'changes_required',
      detail: `the worker was asked for a change, and changed nothing${quoteWorker(run)}`,
      remedy:
        'Tell it more, or edit the files yourself. To go on without the change, leave out --answer.',
    },
    { flags: ANSWER },
  )
}

export function decisionNeeded(review: PastRun, findings: OpenFinding[]): Stop {
  const detail = `the review needs your decision on ${count(findings.length, 'finding')}`
  return findingsStop(review, findings, detail, 'Say what the worker should do.')
}

export function findingsInEdits(review: PastRun, findings: OpenFinding[]): Stop {
  const detail = 'the review asks for changes to files that were edited by hand'
  const remedy = 'Let the worker change them, or change them yourself and leave out --answer.'
  return findingsStop(review, findings, detail, remedy)
}

export function findingsLeft(
  { worktree }: TaskRecord,
  review: PastRun,
  findings: OpenFinding[],
  worker: PastRun,
): Stop {
  const accept = shellCommand([
    'concorde',
    'delivery',
    '--root',
    worktree,
    '--accept',
    'code_review',
    '--reason',
    'TEXT',
  ])
  const detail = `the worker was given the review's findings, and changed nothing${quoteWorker(worker)}`
  const remedy = `Tell the worker what to do, or edit the files yourself. If the review is wrong, a person can overrule it: ${accept}`
  return findingsStop(review, findings, detail, remedy)
}

function findingsStop({ id }: PastRun, findings: OpenFinding[], detail: string, remedy: string) {
  const fields = { code: 'changes_required', detail, remedy } as const
  return new Stop({ ...fields, evidence: [evidence('run', id)] }, { flags: ANSWER, findings })
}

export function roundsUsed({ limits, used, record }: TaskFacts): Stop {
  return new Stop({
    code: 'rounds_used',
    reason: 'exhausted',
    detail: `the task's workers have had ${count(used.rounds, 'round')}, and its limit is ${limits.rounds}`,
    remedy: `Raise the limit. Or finish the change by hand in ${record.worktree}, and run concorde delivery there.`,
  })
}

export function budgetSpent({ limits, used }: TaskFacts): Stop {
  return new Stop({
    code: 'budget_spent',
    reason: 'exhausted',
    detail: `the task's workers have spent ${costText(used.costUsd)} of its budget of ${costText(limits.budgetUsd ?? 0)}`,
    remedy: 'Raise the budget of the task.',
  })
}

export function dependenciesUnconfirmed(dependencies: Dependency[]): Stop {
  const named = dependencies.map(({ from, to, path }) => `${from} imports ${to} in ${path}`)
  return new Stop(
    {
      code: 'confirmation_needed',
      detail: `the change adds a dependency that the Specs do not declare: ${listed(named, 5)}`,
      remedy:
        'To declare it and merge, add --yes. To read the change first, leave out --merge. Or remove the import.',
    },
    { flags: ['--yes'] },
  )
}

export function taskEnded({ id, closed }: TaskRecord): Stop {
  return new Stop(
    {
      code: 'task_closed',
      reason: 'input',
      detail: `the task ${id} ended as ${closed?.outcome} at ${closed?.at}`,
      remedy: `Choose another name. This task can still be read with: concorde task show ${id}`,
    },
    { flags: null },
  )
}

export function mergeInterrupted({ id }: TaskRecord): Stop {
  return new Stop(
    {
      code: 'merge_incomplete',
      detail: `the merge of ${id} was interrupted, and blocks all other merges`,
      remedy: `Finish it with --merge, or undo it with: concorde task merge ${id} --abort`,
    },
    { flags: ['--merge'] },
  )
}

export function worktreeMissing({ worktree }: TaskRecord): Stop {
  return new Stop({
    code: 'missing_worktree',
    reason: 'environment',
    detail: `the task's worktree ${worktree} was moved or deleted`,
    remedy: 'Move it back, or see how to go on without it: concorde doctor --format text',
  })
}

export function unfinishedGitMerge({ worktree }: TaskRecord): Stop {
  return new Stop({
    code: 'operation_in_progress',
    detail: `a git merge in ${worktree} is not finished`,
    remedy: 'Resolve its conflicts and commit, or run git merge --abort there.',
  })
}

export function mergeConflict({ worktree, target_branch }: TaskRecord, cause: Refusal): Stop {
  const merge = shellCommand(['git', '-C', worktree, 'merge', target_branch ?? 'BRANCH'])
  const remedy = `Run ${merge}, resolve the conflict there, and commit. The result is then proved, reviewed and delivered again.`
  return new Stop({ ...cause.fields, remedy })
}

export function nothingToAnswer({ id }: TaskRecord): Stop {
  return new Stop({
    code: 'nothing_to_answer',
    reason: 'input',
    detail: `nothing in the task ${id} waits for an answer`,
    remedy:
      'Leave out --answer. To ask for a different change, give the whole new goal with --goal.',
  })
}

export function keepsChanging({ worktree }: TaskRecord, step: string): Stop {
  return new Stop({
    code: 'inputs_changed',
    reason: 'environment',
    detail: `the step ${step} never held, because the files in ${worktree} keep changing`,
    remedy: 'Stop whatever writes there, or have Git ignore what it writes.',
  })
}

/** A worker's words are in quotes and on one line, so that they cannot pass for Concorde's. */
function quoteWorker(run: PastRun | undefined): string {
  const summary = singleSpaced(run?.result?.worker?.summary ?? '').slice(0, LONGEST_QUOTE)
  return summary && `. The worker says: ${JSON.stringify(summary)}`
}
