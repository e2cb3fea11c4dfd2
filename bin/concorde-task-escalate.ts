import { EXPLANATIONS, type Reason } from '../lib/base/errors/refusal.ts'
import { chainText } from '../lib/base/errors/text.ts'
import { changeTask, requireNoMerge } from '../lib/coordination/tasks/change.ts'
import { TASK_PARAMETER, taskCommand } from '../lib/coordination/tasks/command.ts'
import {
  ERROR_SOURCE_PARAMETERS,
  readErrorSources,
} from '../lib/coordination/tasks/error-sources.ts'
import { escalate } from '../lib/coordination/tasks/escalate.ts'
import { requireUnendedTask } from '../lib/coordination/tasks/record.ts'

export default taskCommand({
  name: 'task escalate',
  summary: 'Pass a problem up to the main agent or the developer, with the errors that caused it',
  parameters: {
    task: TASK_PARAMETER,
    code: {
      type: 'string',
      required: true,
      help: 'A name for the problem, such as spec_decision.',
    },
    detail: { type: 'string', value: 'TEXT', required: true, help: 'What went wrong, and where.' },
    reason: {
      type: 'string',
      required: true,
      choices: Object.keys(EXPLANATIONS) as Reason[],
      help: 'Why you cannot solve it yourself.',
    },
    explanation: {
      type: 'string',
      value: 'TEXT',
      required: true,
      help: 'That reason, in a sentence.',
    },
    ...ERROR_SOURCE_PARAMETERS,
    attempt: { type: 'list', value: 'TEXT', help: 'Something that you tried.' },
    option: { type: 'list', value: 'TEXT', help: 'A possible next step.' },
    recommendation: { type: 'string', value: 'TEXT', help: 'The option that you would choose.' },
    by: {
      type: 'string',
      value: 'LEVEL',
      choices: ['main-agent', 'task-session'],
      help: "Who escalates; by default the task session in the task's worktree, else the main agent.",
    },
  },
  result: 'task-escalated',

  async run(input, { project }) {
    const unlocked = requireUnendedTask(project, input.task)
    const causes = await readErrorSources(project, unlocked, input)
    const by =
      input.by ?? (project.root === unlocked.record.worktree ? 'task-session' : 'main-agent')
    return changeTask(project, input.task, 'escalate', (task, at) => {
      requireNoMerge(project, input.task)
      const { number, error } = escalate(task, at, { ...input, by }, causes)
      const rendered = chainText(error)
      const output = { escalated: error, number, decision_log: task.decisionLog, rendered }
      return { output, message: rendered }
    })
  },
})
