import { Refusal, usageError } from '../lib/base/errors/refusal.ts'
import { closeTask } from '../lib/coordination/closing/close.ts'
import { WAIT_PARAMETER } from '../lib/coordination/closing/locks.ts'
import { TASK_PARAMETER, taskCommand } from '../lib/coordination/tasks/command.ts'
import { ERROR_SOURCE_PARAMETERS } from '../lib/coordination/tasks/error-sources.ts'
import { requirePrimary } from '../lib/kernel/primary/lock.ts'

const OUTCOMES = ['completed', 'failed', 'merged'] as const

const FORMS = {
  completed: '--completed --note TEXT',
  failed: '--failed --reason TEXT, with --run or --error-file for its errors, or else --no-error',
  merged: '--merged [--note TEXT]',
}

export default taskCommand({
  name: 'task close',
  summary: 'End a task without merging it: completed, failed, or merged by hand',
  parameters: {
    task: TASK_PARAMETER,
    completed: { type: 'switch', help: 'It reached its goal without a merge.' },
    failed: { type: 'switch', help: 'It did not reach its goal.' },
    merged: { type: 'switch', help: 'The primary branch already contains its delivery.' },
    note: { type: 'string', value: 'TEXT', help: 'What it achieved.' },
    reason: { type: 'string', value: 'TEXT', help: 'Why it failed.' },
    run: ERROR_SOURCE_PARAMETERS.run,
    'error-file': ERROR_SOURCE_PARAMETERS['error-file'],
    'no-error': { type: 'switch', help: 'No error caused the failure.' },
    force: { type: 'switch', help: 'Keep uncommitted work under a ref, and close all the same.' },
    wait: WAIT_PARAMETER,
  },
  result: 'task-closed',

  async run(input, { project }) {
    const [outcome, another] = OUTCOMES.filter((each) => input[each])
    if (!outcome || another) {
      throw usageError(
        'a task ends in exactly one way',
        `Give ${Object.values(FORMS).join('; or ')}.`,
      )
    }
    const { note, reason, 'no-error': noError } = input
    const hasErrors = input.run.length + input['error-file'].length > 0
    const tellsOfFailure = reason !== undefined || hasErrors || noError
    const fits = {
      completed: note !== undefined && !tellsOfFailure,
      failed: reason !== undefined && note === undefined && hasErrors !== noError,
      merged: !tellsOfFailure,
    }
    if (!fits[outcome]) {
      const detail = `the flags do not fit a task that ends ${outcome}`
      throw new Refusal({ code: 'invalid_input', detail, remedy: `Give ${FORMS[outcome]}.` })
    }
    requirePrimary(project)
    return { output: await closeTask(project, { ...input, outcome, note: note ?? reason }) }
  },
})
