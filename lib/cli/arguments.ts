import minimist from 'minimist'
import { usageError } from '../base/errors/refusal.ts'
import { didYouMean } from '../base/errors/suggest.ts'
import type { Parameter, Parameters } from './declaration.ts'
import { flagName, isRepeatable, usageOf } from './usage.ts'

/** Values by parameter name, as the caller wrote them and before they are checked. */
export type Given = Record<string, unknown>

export function parseArguments(argv: string[], parameters: Parameters): Given {
  const flags = Object.keys(parameters).filter((name) => !parameters[name]?.position)
  const { _: words, ...given } = minimist(attachValues(argv, flags, parameters), {
    string: ['_', ...flags],
  })
  for (const [name, parameter] of Object.entries(parameters)) {
    if (!parameter.position || words.length === 0) continue
    given[name] = isRepeatable(parameter) ? words.splice(0) : words.shift()
  }
  if (words.length === 0) return given
  const remedy = `Quote a value that has spaces. ${whatItTakes(parameters)}`
  throw usageError(`the argument "${words[0]}" was not expected`, remedy)
}

function whatItTakes(parameters: Parameters): string {
  const usages = Object.entries(parameters).map(([name, parameter]) => ({
    isFlag: !parameter.position,
    usage: usageOf(name, parameter),
  }))
  const flags = usages.filter(({ isFlag }) => isFlag).map(({ usage }) => usage)
  const words = usages.filter(({ isFlag }) => !isFlag).map(({ usage }) => usage)
  const unflagged = words.length > 0 ? `Give ${words.join(' ')} without a flag. ` : ''
  return `${unflagged}The flags are: ${flags.join(', ')}.`
}

/**
 * Rewrites every flag as `--name=value`, the one form that minimist never misreads. Left alone it
 * takes `--no-x` for a negation, a word after a switch for its value, and `-x` after a flag for a flag.
 */
function attachValues(argv: string[], flags: string[], parameters: Parameters): string[] {
  const takesCommand = Object.values(parameters).some(({ position }) => position === 'command')
  // Last word first, since taking from the front of a long list is slow.
  const rest = argv.toReversed()
  const attached: string[] = []
  let awaited = positionalCount(parameters)
  let openList: string | undefined
  for (let word = rest.pop(); word !== undefined; word = rest.pop()) {
    const isFlag = word.startsWith('-') && word !== '-'
    if (word === '--') return [...attached, '--', ...rest.reverse()]
    if (!isFlag && takesCommand) return [...attached, '--', word, ...rest.reverse()]
    if (isFlag) {
      const flag = attachValue(word, rest, flags, parameters)
      attached.push(flag)
      const pair = flags.find(
        (name) => flag.startsWith(`--${name}=`) && parameters[name]?.type === 'pairs',
      )
      if (pair) attached.push(attachValue(flagName(pair), rest, flags, parameters))
      openList = flags.find((name) => flag.startsWith(`--${name}=`) && takesWords(parameters[name]))
    } else if (openList && awaited === 0) attached.push(`--${openList}=${word}`)
    else {
      attached.push(word)
      awaited--
    }
  }
  return attached
}

/** How many words the command's own arguments take. Only further ones can continue a list. */
function positionalCount(parameters: Parameters): number {
  const positionals = Object.values(parameters).filter(({ position }) => position)
  return positionals.some(isRepeatable) ? Number.POSITIVE_INFINITY : positionals.length
}

/** Ids, and a list written `PATH...`, may follow one flag. For other text that hides lost quotes. */
function takesWords(parameter: Parameter | undefined): boolean {
  return parameter?.type === 'ids' || parameter?.value?.endsWith('...') === true
}

function attachValue(word: string, rest: string[], flags: string[], parameters: Parameters) {
  const typed = word === '-h' ? '--help' : (word.split('=', 1)[0] ?? word)
  const name = flags.find((flag) => typed === flagName(flag))
  const parameter = name === undefined ? undefined : parameters[name]
  if (name === undefined || parameter === undefined) {
    const meant = didYouMean(typed, flags.map(flagName))
    const remedy = meant ? `${meant}See all the flags with --help.` : whatItTakes(parameters)
    throw usageError(`the flag ${typed} is unknown`, remedy)
  }
  if (word.includes('=')) return word
  if (parameter.type === 'switch') return `--${name}=true`
  const value = rest.pop()
  if (value === undefined || value === '--' || flags.some((flag) => value === flagName(flag))) {
    throw usageError(`${typed} needs a value`, `Write: ${usageOf(name, parameter)}`)
  }
  return `--${name}=${value}`
}
