import { resolve } from 'node:path'
import { Refusal } from '../../base/errors/refusal.ts'
import { type Project, requireProject } from '../../base/project/project.ts'
import type { Given } from '../../cli/arguments.ts'
import type { CommandName } from '../../cli/call.ts'
import type { Call, Tool } from '../../cli/mcp/tool.ts'

/** The server never waits for a lock. A command that finds one held then names its holder. */
export const NO_WAIT = { wait: 0 }

export function reading(command: CommandName, ...names: string[]): Tool {
  return { ...changing(command, names), readOnly: true }
}

/** Each of `names` is a parameter's, or `ARGUMENT=PARAMETER`. */
export function changing(
  command: CommandName,
  names: string[],
  further?: (call: Call) => Given,
): Tool {
  const pairs = names.map((name) => name.split('=')).map(([key, other]) => [key, other ?? key])
  return {
    command,
    arguments: Object.fromEntries(pairs),
    readOnly: false,
    answer: (call) => call.invoke(further?.(call)),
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
