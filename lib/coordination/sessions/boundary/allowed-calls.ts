/** Which calls of `concorde` a session may make outside its sandbox. */
import { resolve } from 'node:path'
import { Refusal } from '../../../base/errors/refusal.ts'
import { findProject } from '../../../base/project/project.ts'
import type { Given } from '../../../cli/arguments.ts'
import { checkWritePath, type Policy } from './policy.ts'

/** These change the installation, the machine or other tasks' records, wherever they are run. */
const MAIN_AGENT_ONLY_COMMANDS = [
  'install',
  'update',
  'uninstall',
  'ci gate',
  'models set',
  'trace prune',
  'issues close',
  'issues reopen',
  'issues archive',
  'issues unpublished',
  'task publish',
  'task sync',
]

const TASK_CHANGING_COMMANDS = ['log', 'report', 'escalate', 'resolve', 'deliver'].map(
  (word) => `task ${word}`,
)

/** The flags, in any command, whose value is a path to write. */
const OUTPUT_PATH_FLAGS = [
  ...['trace-at', 'junit', 'report', 'out', 'output', 'write-baseline'],
  ...['json-file', 'markdown-file', 'sarif-file', 'gitlab-file'],
]

const REPORT_TO_MAIN = 'If the task needs this, report it to the main agent.'

export function requireCallWithinTask(policy: Policy, command: string, given: Given): void {
  const valuesOf = (name: string) => [given[name] ?? []].flat().map(String)
  if (MAIN_AGENT_ONLY_COMMANDS.includes(command)) {
    throw outsideTask(`concorde ${command} changes things outside the task`)
  }
  if (command === 'task amend') {
    throw outsideTask('a task session cannot widen a task or change its goal')
  }
  if (command === 'task run') {
    // It can amend and merge tasks, and its steps are not checked here.
    const remedy =
      'Run its steps yourself: concorde run implement, concorde run code_review and concorde delivery.'
    throw outsideTask('a task session cannot use concorde task run', remedy)
  }
  if (given.stdin)
    throw outsideTask(
      'a task session cannot use --stdin, because its flags could not be checked',
      'Use flags.',
    )
  const root = valuesOf('root').at(-1) ?? '.'
  if (findProject(root)?.root !== policy.project.root) {
    const detail = `${resolve(root)} is not in the worktree of the task ${policy.task}`
    throw outsideTask(detail, `Run it in ${policy.project.root}, without --root.`)
  }
  if (
    TASK_CHANGING_COMMANDS.includes(command) &&
    valuesOf('task').some((id) => id !== policy.task)
  ) {
    throw outsideTask(`this session works on the task ${policy.task}, not on ${given.task}`)
  }
  if (command === 'delivery' && given.accept !== undefined) {
    const remedy =
      'Fix what blocks the delivery, or report it to the main agent, who asks the person.'
    throw outsideTask('only a person may accept an exception with --accept', remedy)
  }
  if (command === 'task deliver' && given.check) {
    const remedy =
      'Run the checks in your shell, deliver without them, and name them in your report.'
    throw outsideTask("--check can run a program outside the session's sandbox", remedy)
  }
  for (const path of OUTPUT_PATH_FLAGS.flatMap(valuesOf)) {
    const denial =
      checkWritePath(policy, resolve(path)) ?? checkWritePath(policy, resolve(root, path))
    if (denial) throw outsideTask(denial)
  }
}

export function outsideTask(detail: string, remedy = REPORT_TO_MAIN): Refusal {
  const explanation = 'a task session changes only its own task'
  return new Refusal({ code: 'outside_task', reason: 'permission', explanation, detail, remedy })
}
