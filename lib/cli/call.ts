import type { Envelope } from '#schemas/envelope'
import { fromErrorRecord } from '../base/errors/error-record.ts'
import { type Link, passedOn } from '../base/errors/refusal.ts'
import { commandTable } from '../base/installation/installation.ts'
import { isObject } from '../base/json/json.ts'
import { type Part, partMissing } from '../base/parts.ts'
import type { Given } from './arguments.ts'
import { isAvailable, loadCommand, missingPart } from './load.ts'

export function hasPart(root: string, part: Part): boolean {
  return commandTable().commands.some((entry) => entry.part === part && isAvailable(entry, root))
}

/** Whether the Spec tools are installed. To every part but `method` they are optional. */
export function hasSpecTools(root: string): boolean {
  return hasPart(root, 'spec')
}

/** Runs a command of another part and gives what it printed, or throws its refusal with its link below. */
export async function ask<Output>(root: string, name: string, given: Given): Promise<Output> {
  const missing = missingPart(root, name)
  if (missing) throw missing
  const { output } = await loadCommand(name).invoke({ ...given, root })
  const link = refusalIn(output)
  if (link) throw passedOn(link, link.detail)
  return output as Output
}

/** The error, if that is all that a command printed. A result may have one too, among its fields. */
export function refusalIn(output: unknown): Link | undefined {
  const isRefusal = isObject(output) && Object.keys(output).join() === 'error'
  return isRefusal ? (output.error as Link) : undefined
}

/** Runs one of the Spec tools and gives its `result`, or throws its refusal. */
export async function askSpecs<Result>(root: string, tool: string, given: Given): Promise<Result> {
  if (!hasSpecTools(root)) throw partMissing(tool, 'spec')
  const { output } = await loadCommand(tool).invoke({ ...given, root })
  const { result, error } = output as Envelope
  if (error) throw fromErrorRecord(error)
  return result as Result
}
