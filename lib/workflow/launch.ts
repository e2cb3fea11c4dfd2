import { join } from 'node:path'
import type { DetachedRun } from '#schemas/run-reply'
import type { StepRecord } from '#schemas/workflow-record'
import { asRefusal, passedOn, Refusal } from '../base/errors/refusal.ts'
import { replaceJson } from '../base/files/files.ts'
import { commandTable } from '../base/installation/installation.ts'
import { parseArguments } from '../cli/arguments.ts'
import { CalleeRefusal, type CommandName, callCommand } from '../cli/call.ts'
import { loadCommand, missingPart } from '../cli/load.ts'
import { findRun } from '../kernel/records/runs.ts'
import { Trace } from '../kernel/records/trace.ts'
import type { Journal } from './journal.ts'

const OWN_FLAGS = /^--(?:root|stdin|detach|run-id|trace-at|dry-run|jq)(?:=|$)/

/** The name of the run that `argv` starts. Only a run can be found again by its id. */
export function runNameOf(root: string, argv: string[]): string {
  return runCommandOf(root, argv).name.replace(/^run /, '')
}

function runCommandOf(root: string, argv: string[]) {
  const taken = argv.find((word) => OWN_FLAGS.test(word))
  if (taken) {
    const detail = `the workflow says where and how a step runs, so the step cannot have ${taken}`
    throw new Refusal({ code: 'invalid_request', detail, remedy: 'Leave that flag out.' })
  }
  const names = [argv.slice(0, 2).join(' '), argv[0]]
  const command = commandTable().commands.find(({ name }) => names.includes(name))?.name
  const missing = command && missingPart(root, command)
  if (missing) throw missing
  const parameters = command ? loadCommand(command).declaration.parameters : {}
  if (command && 'run-id' in parameters) {
    return { name: command as CommandName, parameters, rest: argv.slice(command.split(' ').length) }
  }
  throw new Refusal({
    code: 'invalid_request',
    detail: `a step is an Operation or an execution command, and "${names[0]}" is neither`,
    remedy: 'Give the words after concorde, such as: run implement, or: delivery',
  })
}

/** Starts the step's run in the background, under the id on record. Twice, it still starts one. */
export async function launch(journal: Journal, step: StepRecord): Promise<void> {
  const folder = journal.folderOf(step)
  Trace.start(folder, { id: step.key, kind: 'step' })
  const answers = join(folder, 'answers.json')
  if (step.answers.length > 0) replaceJson(answers, { answers: step.answers })
  const { name, parameters, rest } = runCommandOf(journal.project.root, step.argv)
  try {
    const flags = {
      ...parseArguments(rest, parameters),
      ...(step.answers.length > 0 && { answers }),
      ...{ detach: true, 'run-id': step.run_id, 'trace-at': join(folder, 'run') },
    }
    // In a process of its own, so that a relative path in the step's flags starts at the worktree's root.
    const { error } = (await callCommand(journal.project, name, flags as object, {
      ownProcess: true,
    })) as DetachedRun
    if (error) throw new CalleeRefusal(error)
  } catch (error) {
    if (findRun(journal.project, step.run_id)) return
    const cause = error instanceof CalleeRefusal ? error.link : asRefusal(error)
    throw passedOn(cause, `the step ${step.key} did not start`, 'step_rejected')
  }
}
