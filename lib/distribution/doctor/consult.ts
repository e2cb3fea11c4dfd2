import type { Envelope } from '#schemas/envelope'
import { fromErrorRecord } from '../../base/errors/error-record.ts'
import { passedOn } from '../../base/errors/refusal.ts'
import { isObject } from '../../base/json/json.ts'
import type { Given } from '../../cli/arguments.ts'
import { refusalIn } from '../../cli/call.ts'
import { loadCommand } from '../../cli/load.ts'

/** Runs a command of another part. Unlike `ask`, it reads no receipt: that may be what is broken. */
export async function consult<Output>(root: string, name: string, given: Given = {}) {
  const { output, message = '' } = await loadCommand(name).invoke({ ...given, root })
  const link = refusalIn(output)
  if (link) throw passedOn(link, link.detail)
  const error = isObject(output) && (output as Partial<Envelope>).error
  if (error) throw fromErrorRecord(error)
  return { output: output as Output, message }
}
