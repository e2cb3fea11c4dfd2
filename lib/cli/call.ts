import type { Envelope } from '#schemas/envelope'
import { fromErrorRecord } from '../base/error-record.ts'
import { commandTable } from '../base/installation.ts'
import { partMissing } from '../base/parts.ts'
import type { Given } from './arguments.ts'
import { isAvailable, loadCommand } from './load.ts'

/** Whether the Spec tools are installed. To every part but `method` they are optional. */
export function hasSpecTools(root: string): boolean {
  return commandTable().commands.some((entry) => entry.part === 'spec' && isAvailable(entry, root))
}

/** Runs one of the Spec tools and gives its `result`, or throws its refusal. */
export async function askSpecs<Result>(root: string, tool: string, given: Given): Promise<Result> {
  if (!hasSpecTools(root)) throw partMissing(tool, 'spec')
  const { output } = await loadCommand(tool).invoke({ ...given, root })
  const { result, error } = output as Envelope
  if (error) throw fromErrorRecord(error)
  return result as Result
}
