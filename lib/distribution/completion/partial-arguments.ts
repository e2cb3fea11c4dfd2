import type { Parameter, Parameters } from '../../cli/declaration.ts'
import { flagName, isRepeatable } from '../../cli/usage.ts'

export type NamedParameter = [name: string, parameter: Parameter]

/** What has been typed so far of a command's arguments. */
export interface PartialArguments {
  flags: NamedParameter[]
  /** The flag whose value comes next. */
  flagAwaitingValue?: NamedParameter
  /** The argument that the next plain word would be. */
  positional?: NamedParameter
  /** The plain words so far. */
  given: string[]
  isPastFlags: boolean
}

/** Unlike the real parser, this accepts a line that is unfinished or wrong. */
export function parsePartialArguments(parameters: Parameters, words: string[]): PartialArguments {
  const flags = Object.entries(parameters).filter(([, { position }]) => !position)
  const positionals = Object.entries(parameters).filter(([, { position }]) => position)
  const takesCommand = positionals.some(([, { position }]) => position === 'command')
  const given: string[] = []
  let awaited: NamedParameter[] = []
  let isPastFlags = false
  for (const word of words) {
    if (awaited.length > 0) awaited.pop()
    else if (word === '--' && !isPastFlags) isPastFlags = true
    else if (/^-./.test(word) && !isPastFlags) {
      const flag = flags.find(([name]) => word === flagName(name))
      if (flag && flag[1].type !== 'switch') {
        awaited = flag[1].type === 'pairs' ? [flag, flag] : [flag]
      }
    } else {
      given.push(word)
      isPastFlags ||= takesCommand
    }
  }
  const positional = positionals[given.length] ?? positionals.find(([, each]) => isRepeatable(each))
  return { flags, flagAwaitingValue: awaited[0], positional, given, isPastFlags }
}
