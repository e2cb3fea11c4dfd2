import type { Parameter, Parameters } from '../../cli/declaration.ts'
import { flagName, isRepeatable } from '../../cli/usage.ts'

export type Named = [name: string, parameter: Parameter]

/** How far an unfinished command line has come. */
export interface Standing {
  flags: Named[]
  /** The flag whose value comes next. */
  awaited?: Named
  /** The argument that the next plain word would be. */
  positional?: Named
  /** The plain words so far. */
  given: string[]
  isPastFlags: boolean
}

/** The parser refuses what is unfinished or wrong. This reads the same words and forgives. */
export function standingIn(parameters: Parameters, words: string[]): Standing {
  const flags = Object.entries(parameters).filter(([, { position }]) => !position)
  const positionals = Object.entries(parameters).filter(([, { position }]) => position)
  const takesCommand = positionals.some(([, { position }]) => position === 'command')
  const given: string[] = []
  let awaited: Named[] = []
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
  return { flags, awaited: awaited[0], positional, given, isPastFlags }
}
