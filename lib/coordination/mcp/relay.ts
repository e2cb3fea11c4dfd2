import { resolve } from 'node:path'
import { type Link, passedOn, Refusal } from '../../base/errors/refusal.ts'
import { type Project, requireProject } from '../../base/project/project.ts'
import type { Given } from '../../cli/arguments.ts'
import { refusalIn } from '../../cli/call.ts'
import type { Call, Tool } from '../../cli/mcp/tool.ts'

/** A command's own refusal, which the client gets unedited. */
export class Relayed extends Refusal {
  readonly link: Link

  constructor(link: Link) {
    super(passedOn(link, link.detail).fields)
    this.link = link
  }
}

/** The server never waits for a lock. A command that finds one held then names its holder. */
export const NO_WAIT = { wait: 0 }

export async function relay({ invoke }: Call, further?: Given): Promise<unknown> {
  const output = await invoke(further)
  const link = refusalIn(output)
  if (link) throw new Relayed(link)
  return output
}

export function reading(command: string, ...names: string[]): Tool {
  return { ...changing(command, names), readOnly: true }
}

/** Each of `names` is a parameter's, or `ARGUMENT=PARAMETER`. */
export function changing(command: string, names: string[], further?: (call: Call) => Given): Tool {
  const pairs = names.map((name) => name.split('=')).map(([key, other]) => [key, other ?? key])
  return {
    command,
    arguments: Object.fromEntries(pairs),
    readOnly: false,
    answer: (call) => relay(call, further?.(call)),
  }
}

/** From the project's root. That also makes `-` a file, and not the protocol's stream. */
export function filesIn({ root, values }: Call, parameter: string): string[] {
  return [values[parameter] ?? []].flat().map((file) => resolve(root, String(file)))
}

export function projectOf({ root }: Call): Project {
  return requireProject(root)
}

export function invalidInput(detail: string, remedy: string): Refusal {
  return new Refusal({ code: 'invalid_input', detail, remedy })
}
