import { usageError } from '../lib/base/errors/refusal.ts'
import { isBranchName } from '../lib/base/git/refs.ts'
import { TERMINAL_FORMAT_PARAMETER, wantsText, warningsText } from '../lib/cli/text/layout.ts'
import { WAIT_PARAMETER, withClosingLocks } from '../lib/coordination/closing/locks.ts'
import { requirePullRequests } from '../lib/coordination/publishing/destination.ts'
import { publishTask } from '../lib/coordination/publishing/publish.ts'
import { publishedText } from '../lib/coordination/publishing/text.ts'
import { TASK_PARAMETER, taskCommand } from '../lib/coordination/tasks/command.ts'
import { requireUnendedTask } from '../lib/coordination/tasks/record.ts'

export default taskCommand({
  name: 'task publish',
  summary: 'Push a delivered task with its decision log and Issues, and open its pull request',
  parameters: {
    task: TASK_PARAMETER,
    into: {
      type: 'string',
      value: 'BRANCH',
      completes: 'revisions',
      help: 'The branch that takes the pull request; by default the one that the task came from.',
    },
    branch: {
      type: 'string',
      value: 'NAME',
      completes: 'nothing',
      help: "The branch's name on the remote; by default the one used last, or concorde/TASK.",
    },
    draft: { type: 'switch', help: 'Open a new pull request as a draft.' },
    'with-unpushed': {
      type: 'switch',
      help: 'Also push the unpushed commits that the task started from or merged in.',
    },
    wait: WAIT_PARAMETER,
    format: TERMINAL_FORMAT_PARAMETER,
  },
  result: 'task-published',

  async run({ task, wait, format, ...request }, context) {
    const project = { ...context.project, root: context.project.primary }
    requirePullRequests(project.root)
    requireUnendedTask(project, task)
    for (const name of [request.into, request.branch]) {
      if (name === undefined || (await isBranchName(project.root, name))) continue
      throw usageError(`"${name}" is not a valid name for a branch`, 'Give a name such as main.')
    }
    const { signal, locks } = context
    const locking = { by: 'publish', task, wait, signal, locks } as const
    const output = await withClosingLocks(project, locking, (locked) =>
      publishTask(locked, request, signal),
    )
    const text = wantsText(format) ? publishedText(output) : undefined
    return { output, text, message: warningsText(output.warnings) }
  },
})
