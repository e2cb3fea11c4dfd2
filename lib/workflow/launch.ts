import { join } from 'node:path'
import { $ } from 'zx/core'
import type { StepRecord } from '#schemas/workflow-record'
import { passedOn, Refusal } from '../base/errors/refusal.ts'
import { replaceJson } from '../base/files/files.ts'
import { commandTable, DISPATCHER, installedFile } from '../base/installation/installation.ts'
import { jsonOrUndefined } from '../base/json/json.ts'
import { refusalIn } from '../cli/call.ts'
import { loadCommand, missingPart } from '../cli/load.ts'
import { findRun } from '../kernel/records/runs.ts'
import { Trace } from '../kernel/records/trace.ts'
import type { Journal } from './journal.ts'

const OWN_FLAGS = /^--(?:root|stdin|detach|run-id|trace-at|dry-run|jq)(?:=|$)/

/** The name of the run that `argv` starts. Only a run can be found again by its id. */
export function runNameOf(root: string, argv: string[]): string {
  const taken = argv.find((word) => OWN_FLAGS.test(word))
  if (taken) {
    const detail = `the workflow says where and how a step runs, so the step cannot have ${taken}`
    throw new Refusal({ code: 'invalid_request', detail, remedy: 'Leave that flag out.' })
  }
  const names = [argv.slice(0, 2).join(' '), argv[0]]
  const command = commandTable().commands.find(({ name }) => names.includes(name))?.name
  const missing = command && missingPart(root, command)
  if (missing) throw missing
  if (command && 'run-id' in loadCommand(command).declaration.parameters) {
    return command.replace(/^run /, '')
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
  const argv = [
    ...[process.execPath, installedFile(DISPATCHER), ...step.argv],
    ...(step.answers.length > 0 ? ['--answers', answers] : []),
    ...['--detach', '--run-id', step.run_id, '--trace-at', join(folder, 'run')],
  ]
  const { stdout, stderr } = await $({
    cwd: journal.project.root,
    nothrow: true,
    quiet: true,
  })`${argv}`
  if (findRun(journal.project, step.run_id)) return
  const cause = refusalIn(jsonOrUndefined(stdout))
  const detail = `the step ${step.key} did not start`
  if (cause) throw passedOn(cause, detail, 'step_rejected')
  throw new Refusal({
    code: 'step_rejected',
    detail: `${detail}: ${stderr.trim() || 'it made no run'}`,
    remedy: 'Run its command by hand to see why.',
  })
}
