import minimist from 'minimist'
import { usageError } from '../base/errors.ts'
import { didYouMean } from '../base/suggest.ts'
import type { Parameters } from './declaration.ts'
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
  throw usageError(`the argument "${words[0]}" was not expected`, 'Quote a value that has spaces.')
}

/**
 * Rewrites every flag as `--name=value`, the one form that minimist never misreads. Left alone it
 * takes `--no-x` for a negation, a word after a switch for its value, and `-x` after a flag for a flag.
 */
function attachValues(argv: string[], flags: string[], parameters: Parameters): string[] {
  const takesCommand = Object.values(parameters).some(({ position }) => position === 'command')
  const rest = [...argv]
  const attached: string[] = []
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const isFlag = word.startsWith('-') && word !== '-'
    if (word === '--') return [...attached, '--', ...rest]
    if (!isFlag && takesCommand) return [...attached, '--', word, ...rest]
    attached.push(isFlag ? attachValue(word, rest, flags, parameters) : word)
  }
  return attached
}

function attachValue(word: string, rest: string[], flags: string[], parameters: Parameters) {
  const typed = word === '-h' ? '--help' : (word.split('=', 1)[0] ?? word)
  const name = flags.find((flag) => typed === flagName(flag))
  const parameter = name === undefined ? undefined : parameters[name]
  if (name === undefined || parameter === undefined) {
    const known = flags.map(flagName)
    const remedy = `${didYouMean(typed, known)}The flags are: ${known.join(', ')}.`
    throw usageError(`the flag ${typed} is unknown`, remedy)
  }
  if (word.includes('=')) return word
  if (parameter.type === 'switch') return `--${name}=true`
  const value = rest.shift()
  if (value === undefined || value === '--' || flags.some((flag) => value === flagName(flag))) {
    throw usageError(`${typed} needs a value`, `Write: ${usageOf(name, parameter)}`)
  }
  return `--${name}=${value}`
}
