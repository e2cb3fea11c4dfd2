import { closeSync, openSync, readSync } from 'node:fs'
import { resolve } from 'node:path'
import type { AgentCommand } from '#schemas/model-map'
import { Refusal, usageError } from '../../base/errors/refusal.ts'
import { isFile } from '../../base/files/files.ts'
import { findProgram } from '../../base/process/search-path.ts'
import { backendMissing } from '../../base/programs/agents.ts'
import { shellCommand } from '../../base/text/text.ts'
import { BACKENDS, type BackendName } from '../backends/backends.ts'

/** Linux reads no more of a script's first line. */
const LONGEST_FIRST_LINE = 256

/**
 * Refuses an id that can never work. An agent that is not installed gives only a warning, since the
 * project's choice is also for other machines. Nothing is run.
 */
export function checkRunnable(root: string, name: BackendName, id: string | AgentCommand) {
  const backend = BACKENDS[name]
  if (id === backend.placeholderId || id === 'MODEL') {
    const listing = backend.listModels && `, from: concorde models --available --backend ${name}`
    throw usageError(`${id} only stands for a model's id`, `Give --id a real one${listing ?? '.'}`)
  }
  try {
    const program = backend.findProgram(id)
    if (!backend.agent) requireStartable(resolve(root, program))
    return undefined
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    const { detail, remedy } = error.fields
    if (backend.agent) return `${detail}. ${remedy}`
    const instead = remedy?.replace(/"argv" in .*/s, '--id.')
    throw backendMissing(`the command cannot run: ${detail}`, instead ?? 'Correct --id.')
  }
}

function requireStartable(program: string): void {
  if (!isFile(program)) throw backendMissing(`${program} is not a file`, 'Correct --id.')
  if (!findProgram(program)) {
    const remedy = `Run: ${shellCommand(['chmod', '+x', program])}`
    throw backendMissing(`${program} is not executable`, remedy)
  }
  const line = readFirstLine(program)
  if (/^\uFEFF#!|^#!.*\r$/s.test(line)) {
    const remedy = 'Save it with LF line ends, and without a byte order mark.'
    throw backendMissing(`${program} has Windows line ends or a byte order mark`, remedy)
  }
  const interpreter = /^#!\s*(?:\S*\/env\s+(?:-S\s+)?(?=[^\s=-][^\s=]*(?:\s|$)))?(\S+)/.exec(
    line,
  )?.[1]
  if (interpreter && !findProgram(interpreter)) {
    const remedy = 'Install it, or correct the first line of the script.'
    throw backendMissing(`${program} needs ${interpreter}, which is not installed`, remedy)
  }
}

function readFirstLine(file: string): string {
  const start = Buffer.alloc(LONGEST_FIRST_LINE)
  const descriptor = openSync(file, 'r')
  try {
    return start.toString('utf8', 0, readSync(descriptor, start)).replace(/\n.*/s, '')
  } finally {
    closeSync(descriptor)
  }
}
