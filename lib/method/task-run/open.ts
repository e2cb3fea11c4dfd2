/** Opens a task, or brings an open one in line with the flags. */

import { dirname } from 'node:path'
import type { TaskRecord } from '#schemas/task'
import { Refusal } from '../../base/errors/refusal.ts'
import { redact } from '../../base/secrets/known.ts'
import { listed } from '../../base/text/text.ts'
import { callCommand } from '../../cli/call.ts'
import { progress } from '../../cli/output.ts'
import { concorde } from '../../cli/script.ts'
import { findNamedModules } from './named-modules.ts'
import { saveOptions } from './options.ts'
import { proposeModules } from './proposal.ts'
import { Stop } from './stops.ts'
import type { RunningTask } from './task.ts'

/** Seconds to wait for a lock. Ctrl-C ends the wait. */
export const LONG_WAIT = 24 * 60 * 60

export async function openOrAmend(task: RunningTask): Promise<void> {
  const { project, name, request } = task
  const shown = await callCommand(project, 'task show', { task: name }).catch((error) => {
    if (!(error instanceof Refusal) || error.code !== 'unknown_task') throw error
    if (request.goal === undefined) throw goalNeeded(error)
  })
  const isSameGoal =
    !shown || request.goal === undefined || redact(request.goal) === shown.record.goal
  // The name of an ended task may be used again, for another goal.
  if (!shown || (shown.record.closed && !isSameGoal)) return open(task)
  if (shown.record.closed) return
  task.modules = (await amend(task, shown.record, isSameGoal)).modules
  saveOptions(shown.folder, request)
}

async function open(task: RunningTask): Promise<void> {
  const { name, request, project } = task
  const { goal = '', allow, resolves } = request
  if (request.answer !== undefined) throw answerToNewTask(name)
  const { modules, proposal } =
    request.modules.length > 0
      ? {
          modules: await findNamedModules(project.root, task.folder, request.modules),
          proposal: undefined,
        }
      : await proposeModules(task, goal)
  task.announce('opening the task')
  progress(`opening ${name} on ${listed(modules)}`)
  const flags = { task: name, goal, modules, allow, resolves, wait: LONG_WAIT }
  const { record, decision_log, warnings } = await task.runStep(task.inPrimary, 'task open', flags)
  saveOptions(dirname(decision_log), request, proposal)
  task.modules = record.modules
  task.addStep('open', `Opened on ${listed(record.modules)}`, warnings)
}

async function amend(task: RunningTask, record: TaskRecord, isSameGoal: boolean) {
  const { name, request } = task
  const lacking = (wanted: string[], had: string[] = []) => wanted.filter((it) => !had.includes(it))
  const named = lacking(request.modules, record.modules)
  const modules =
    named.length > 0 ? await findNamedModules(record.worktree, task.folder, named) : []
  const added = lacking(modules, record.modules)
  const allow = lacking(request.allow, record.allow)
  const issues = lacking(request.resolves, record.resolves)
  if (issues.length > 0) await concorde(task.inPrimary, 'task resolve', { task: name, issues })
  if (isSameGoal && added.length + allow.length === 0) return record

  const goal = isSameGoal ? undefined : request.goal
  const flags = { task: name, goal, 'add-modules': added, allow, wait: LONG_WAIT }
  const amended = await concorde(task.inPrimary, 'task amend', flags)
  const changes = [...(goal ? ['a new goal'] : []), ...added, ...allow]
  task.addStep('amend', `Amended with ${listed(changes)}`, amended.warnings)
  return amended.record
}

function goalNeeded({ fields }: Refusal): Stop {
  const others = fields.remedy.replace('Open one with: concorde task open', '')
  const remedy = `${others} To start a new task, give it a goal.`.trim()
  return new Stop({ ...fields, reason: 'input', remedy, causes: [] }, { flags: ['--goal', 'TEXT'] })
}

function answerToNewTask(name: string): Stop {
  return new Stop({
    code: 'nothing_to_answer',
    reason: 'input',
    detail: `there is no open task ${name}, so nothing waits for an answer`,
    remedy: 'Leave out --answer.',
  })
}
