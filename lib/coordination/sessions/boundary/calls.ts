/** Which calls of `concorde` a session may make outside its sandbox. */
import { resolve } from 'node:path'
import { Refusal } from '../../../base/errors/refusal.ts'
import { findProject } from '../../../base/project/project.ts'
import type { Given } from '../../../cli/arguments.ts'
import { faultOfWriting, type Policy } from './policy.ts'

/** They change the installation, the machine or other tasks' records, from whichever worktree. */
const MAIN_AGENTS_COMMANDS = ['install', 'update', 'uninstall', 'models set', 'trace prune']

const CHANGING_A_TASK = ['log', 'report', 'escalate', 'resolve', 'deliver'].map(
  (word) => `task ${word}`,
)

/** The flags, of any command, that name a place to write. */
const DESTINATIONS = ['trace-at', 'junit', 'report', 'out', 'output', 'write-baseline']

const ASK = 'If the task needs this, report it to the main agent.'

export function requireOwnBusiness(policy: Policy, command: string, given: Given): void {
  const valuesOf = (name: string) => [given[name] ?? []].flat().map(String)
  if (MAIN_AGENTS_COMMANDS.includes(command)) {
    throw outsideTask(`concorde ${command} reaches beyond the task`)
  }
  if (given.stdin) throw outsideTask('--stdin would hide what the call asks for', 'Use flags.')
  const root = valuesOf('root').at(-1) ?? '.'
  if (findProject(root)?.root !== policy.project.root) {
    const detail = `${resolve(root)} is not in the worktree of the task ${policy.task}`
    throw outsideTask(detail, `Run it in ${policy.project.root}, without --root.`)
  }
  if (CHANGING_A_TASK.includes(command) && valuesOf('task').some((id) => id !== policy.task)) {
    throw outsideTask(`this session works on the task ${policy.task}, not on ${given.task}`)
  }
  if (command === 'task deliver' && given.check) {
    const remedy =
      'Run the checks in your shell, deliver without them, and name them in your report.'
    throw outsideTask('--check would run a program outside the sandbox', remedy)
  }
  for (const path of DESTINATIONS.flatMap(valuesOf)) {
    const fault =
      faultOfWriting(policy, resolve(path)) ?? faultOfWriting(policy, resolve(root, path))
    if (fault) throw outsideTask(fault)
  }
}

export function outsideTask(detail: string, remedy = ASK): Refusal {
  const explanation = 'a task session changes only its own task'
  return new Refusal({ code: 'outside_task', reason: 'permission', explanation, detail, remedy })
}
