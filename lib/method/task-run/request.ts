/** The flags of `task run`, and what can be refused before anything has happened. */

import { Refusal, usageError } from '../../base/errors/refusal.ts'
import { partMissing } from '../../base/parts.ts'
import type { Project } from '../../base/project/project.ts'
import { readPullRequestSettings } from '../../base/project/pull-request-settings.ts'
import { ALLOW_PARAMETER, allowedPaths } from '../../cli/allow.ts'
import type { Input, Parameters } from '../../cli/declaration.ts'
import { hasPart } from '../../cli/load.ts'
import { TERMINAL_FORMAT_PARAMETER } from '../../cli/text/layout.ts'
import { readBinding } from '../../kernel/records/binding.ts'
import { requireTaskName } from '../../kernel/records/task-name.ts'

export const TASK_RUN_PARAMETERS = {
  tasks: {
    type: 'ids',
    position: 'argument',
    value: 'TASK',
    help: "The tasks' names; in a task's worktree, that task by default.",
  },
  goal: {
    type: 'string',
    value: 'TEXT',
    help: "What the task is to achieve. A new task needs it, and it replaces an open task's goal.",
  },
  modules: {
    type: 'ids',
    value: 'ID|PATH',
    completes: 'modules',
    help: 'The Modules to work on, by id or by a file or folder that they own. An open task gains them.',
  },
  allow: ALLOW_PARAMETER,
  resolves: { type: 'ids', value: 'ISSUE', help: 'Open Issues that the task is to resolve.' },
  answer: {
    type: 'string',
    value: 'TEXT',
    help: 'Answer the question at which the task stopped, tell its worker how to go on after a failure, or ask for a change after a delivery.',
  },
  specify: { type: 'switch', help: 'Have the promises written into the Specs before the code.' },
  'no-specify': { type: 'switch', help: 'Take back an earlier --specify.' },
  'no-review': { type: 'switch', help: 'Leave out the code review.' },
  review: { type: 'switch', help: 'Take back an earlier --no-review.' },
  merge: { type: 'switch', help: 'Merge the task once it is delivered.' },
  publish: { type: 'switch', help: "Open the task's pull request once it is delivered." },
  yes: {
    type: 'switch',
    help: 'Take the proposed Modules, and with --merge also new dependencies between Modules, without asking.',
  },
  rounds: {
    type: 'number',
    value: 'N',
    whole: true,
    minimum: 1,
    help: 'The most rounds that writing workers get in the whole task; by default limits.task_rounds.',
  },
  budget: {
    type: 'number',
    value: 'USD',
    minimum: 0.01,
    help: 'The most that all workers may spend in the whole task; by default limits.task_budget_usd.',
  },
  jobs: {
    type: 'number',
    value: 'N',
    whole: true,
    minimum: 1,
    help: 'How many of the tasks may run at once; 4 by default.',
  },
  detach: { type: 'switch', help: 'Go on in the background once the tasks are open.' },
  format: TERMINAL_FORMAT_PARAMETER,
} as const satisfies Parameters

export type Request = Input<typeof TASK_RUN_PARAMETERS>

const OPPOSITES = [
  ['specify', 'no-specify'],
  ['review', 'no-review'],
  ['merge', 'publish'],
] as const

const FOR_ONE_TASK = ['goal', 'modules', 'allow', 'resolves', 'answer'] as const

export function checkRequest(project: Project, input: Request): Request {
  if (!hasPart(project.primary, 'coordination')) throw partMissing('task open', 'coordination')
  const tasks = input.tasks.length > 0 ? [...new Set(input.tasks)] : [findOwnTask(project)]
  for (const name of tasks) requireTaskName(name)
  for (const [one, other] of OPPOSITES) {
    if (!input[one] || !input[other]) continue
    throw usageError(`--${one} and --${other} do not go together`, 'Give one of them.')
  }
  const single = FOR_ONE_TASK.find((flag) => input[flag]?.length)
  if (single && tasks.length > 1) {
    throw usageError(
      `--${single} is for one task, but ${tasks.length} are named`,
      'Quote a value that has spaces. To run several tasks, first open each with concorde task open.',
    )
  }
  requireWayToLand(project, input)
  return { ...input, tasks, allow: allowedPaths(input.allow) }
}

function findOwnTask({ root }: Project): string {
  const name = readBinding(root)?.workspace
  if (name !== undefined) return name
  throw usageError('no task is named', 'Name one: concorde task run NAME --goal TEXT')
}

/** The last step would refuse too, but only after the workers were paid. */
function requireWayToLand({ primary }: Project, { merge, publish }: Request): void {
  if (!merge && !publish) return
  const usesPullRequests = readPullRequestSettings(primary) !== undefined
  if (merge && usesPullRequests) {
    throw new Refusal({
      code: 'pull_requests_on',
      reason: 'decision',
      detail: 'this project works by pull requests, so no task is merged in this clone',
      remedy: 'Give --publish in place of --merge.',
    })
  }
  if (publish && !usesPullRequests) {
    throw new Refusal({
      code: 'pull_requests_off',
      detail: 'this project does not work by pull requests',
      remedy: 'Give --merge in place of --publish, or first run: concorde setup --pull-requests',
    })
  }
}
