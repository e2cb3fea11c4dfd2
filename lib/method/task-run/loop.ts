/** Hands a task's steps to the script, one at a time, each decided from what the last one left. */

import { describeHolder, findLockHolder } from '../../base/locks/holders.ts'
import { waitUntilFree } from '../../base/locks/lock.ts'
import { cancelled } from '../../base/process/cancellation.ts'
import { redact } from '../../base/secrets/known.ts'
import { withoutControlCodes } from '../../base/terminal/printable.ts'
import { count, singleSpaced } from '../../base/text/text.ts'
import { buildBinding } from '../../kernel/records/binding.ts'
import { readLogEntries } from '../brief/task-notes.ts'
import { readFacts, type TaskFacts } from './facts.ts'
import { ModuleLocks } from './module-locks.ts'
import { decideNextStep } from './next-step.ts'
import { listOpenFindings } from './review.ts'
import { findLastTurn, WRITING_RUNS } from './run-queries.ts'
import { warnOfOtherSettings } from './settings-warning.ts'
import { answersQuestion, NOTE_OPENING, type Step, takesAnswer } from './step.ts'
import { keepsChanging, nothingToAnswer, Stop } from './stops.ts'
import type { RunningTask } from './task.ts'

/** Workers' rounds are limited. Without one in between, no other step has a reason to come more often. */
const MOST_REPEATS = 3

const WORKER_STEPS = ['specify', 'implement', 'review']

/** Ends when the task is done, and throws if it has to stop. */
export async function* listSteps(task: RunningTask): AsyncGenerator<Step> {
  using moduleLocks = new ModuleLocks(task)
  const taken: string[] = []
  let areFactsCurrent = false
  while (true) {
    if (!areFactsCurrent) {
      await waitForWorkspace(task)
      task.facts = await readFacts(task.project, task.name)
    }
    areFactsCurrent = false
    const step = chooseStep(task)
    if (!step) return
    // Another task may have merged during the wait.
    if ((await moduleLocks.hold(task.record.modules)).hasWaited) continue
    if (task.signal.aborted) throw cancelled(task.signal)

    const key = `${step.name} after round ${task.facts?.used.rounds}`
    taken.push(key)
    if (taken.filter((each) => each === key).length > MOST_REPEATS) {
      throw keepsChanging(task.record, step.name)
    }
    // A later question is not the one that was answered.
    if (WORKER_STEPS.includes(step.name)) {
      task.call.answer = undefined
      warnOfOtherSettings(task)
    }
    if (step.name === 'implement') announceInputs(task, step.flags.input)
    if ('asksForChange' in step) task.call.changeAskedIn = task.facts?.content?.tree
    const stepsBefore = task.steps.length
    yield step
    // Most changes add no import, and that step has then only read.
    areFactsCurrent = step.name === 'declare-imports' && task.steps.length === stepsBefore
  }
}

function chooseStep(task: RunningTask): Step | undefined {
  const { call } = task
  const facts = task.facts as TaskFacts
  const decision = decideNextStep(facts, call)
  // Two questions may well get the same answer, such as "yes".
  if (decision && !(decision instanceof Stop) && answersQuestion(decision)) return decision
  // After a kill, the whole command may be repeated. Its answer is then given again only if one is needed.
  if (call.answer !== undefined && wasAnswerGiven(task)) {
    const unanswered = decideNextStep(facts, { ...call, answer: undefined })
    if (!(unanswered instanceof Stop)) return unanswered
  }
  if (decision instanceof Stop) throw decision
  if (call.answer === undefined || (decision && takesAnswer(decision))) return decision
  throw nothingToAnswer(task.record)
}

function announceInputs(task: RunningTask, ids: string[]): void {
  for (const run of task.facts?.runs.filter(({ id }) => ids.includes(id)) ?? []) {
    const findings = count(listOpenFindings(run).length, 'finding')
    const what =
      run.name === 'code_review' ? `the review's ${findings}` : `what blocks the ${run.name}`
    task.announce(`giving the worker ${what}`)
  }
}

/** The step of a killed `task run` needs a moment to save its work, and the user may have started a run too. */
async function waitForWorkspace(task: RunningTask): Promise<void> {
  const name = `workspaces/${task.name}`
  const holder = findLockHolder(task.project, name)
  if (!holder) return
  task.announce(`waiting for ${describeHolder(holder)}`)
  await waitUntilFree(task.project, name, task.signal)
}

function wasAnswerGiven({ project, record, call, facts }: RunningTask): boolean {
  if (record.closed) return true
  const plain = (text: string) => singleSpaced(text.replace(/^(?:> ?)+/gm, ''))
  const answer = plain(redact(withoutControlCodes(call.answer ?? '')))
  const entries = readLogEntries(buildBinding(project, record)).split(/^## /m)
  const entry = entries.map(plain).findLast((each) => each.endsWith(`: ${answer}`))
  if (!entry?.endsWith(`${NOTE_OPENING} ${answer}`)) return entry !== undefined
  // A note is logged before its worker starts, which a kill or a missing login may have prevented.
  const [loggedAt = ''] = /\d{4}-\S+Z/.exec(entry) ?? []
  return (findLastTurn(facts?.runs ?? [], ...WRITING_RUNS)?.startedAt ?? '') >= loggedAt
}
