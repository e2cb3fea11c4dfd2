import { Refusal, usageError } from '../base/errors/refusal.ts'
import { didYouMean } from '../base/errors/suggest.ts'
import type { Given } from './arguments.ts'
import type { Input, Parameter, Parameters } from './declaration.ts'
import { flagName, helpFor, isRepeatable, usageOf } from './usage.ts'

/** Checks the given values against their declarations, whether they came as flags or as JSON. */
export function checkInput<Declared extends Parameters>(
  given: Given,
  parameters: Declared,
): Input<Declared> {
  const names = Object.keys(parameters)
  const unknown = Object.keys(given).find((name) => !names.includes(name))
  if (unknown !== undefined) {
    const remedy = `${didYouMean(unknown, names)}The parameters are: ${names.join(', ')}.`
    throw usageError(`the parameter "${unknown}" is unknown`, remedy)
  }
  requireAll(given, parameters)
  const values = Object.entries(parameters).map(([name, parameter]) => [
    name,
    checkValue(name, parameter, given[name]),
  ])
  return Object.fromEntries(values)
}

/** Names all the missing parameters at once, so that the user need not try again for each. */
function requireAll(given: Given, parameters: Parameters): void {
  const missing = Object.entries(parameters).filter(
    ([name, { required }]) => required && [given[name] ?? []].flat(2).length === 0,
  )
  const [first] = missing
  if (!first) return
  const labels = missing.map((entry) => labelOf(...entry))
  throw new Refusal({
    code: first[1].refusal ?? 'invalid_command',
    detail: `${labels.join(' and ')} ${missing.length > 1 ? 'are' : 'is'} required`,
    remedy: missing.map((entry) => explained(...entry)).join(' '),
  })
}

function labelOf(name: string, parameter: Parameter): string {
  return parameter.position ? usageOf(name, parameter) : flagName(name)
}

function explained(name: string, parameter: Parameter): string {
  return `${usageOf(name, parameter)}: ${helpFor(parameter)}`
}

function checkValue(name: string, parameter: Parameter, given: unknown): unknown {
  const refuse = (fault: string, remedy = explained(name, parameter)) =>
    new Refusal({
      code: parameter.refusal ?? 'invalid_command',
      detail: `${labelOf(name, parameter)} ${fault}`,
      remedy,
    })

  const values = [given ?? []].flat(parameter.type === 'pairs' ? 2 : 1)
  if (parameter.type === 'switch') {
    const last = String(values.at(-1) ?? false)
    if (last !== 'true' && last !== 'false') throw refuse(`is a switch, but got "${last}"`)
    return last === 'true'
  }
  if (values.length > 1 && !isRepeatable(parameter)) throw refuse('was given more than once')
  if (values.some((value) => typeof value !== 'string' && typeof value !== 'number')) {
    throw refuse(`takes text, but got ${JSON.stringify(given)}`)
  }

  const words = parameter.type === 'ids' ? values.flatMap(splitAtCommas) : values.map(String)
  for (const word of words) {
    const fault = faultIn(word, parameter)
    if (fault) throw refuse(fault, parameter.choices && remedyFor(word, parameter.choices))
  }
  if (parameter.type === 'pairs') {
    if (words.length % 2 === 1) throw refuse('takes two words each time')
    return words.flatMap((word, index) => (index % 2 === 0 ? [[word, words[index + 1]]] : []))
  }
  if (isRepeatable(parameter)) return words
  return parameter.type === 'number' && words[0] !== undefined ? Number(words[0]) : words[0]
}

function splitAtCommas(value: unknown): string[] {
  // An empty list stays one empty word: "--modules $unset" must not mean "all Modules".
  return String(value)
    .replace(/,\s*$/, '')
    .split(',')
    .map((word) => word.trim())
}

function faultIn(word: string, parameter: Parameter): string | undefined {
  const { type, choices, minimum = 0, whole, position } = parameter
  if (word.trim() === '' && position !== 'command') return 'got an empty value'
  if (choices && !choices.includes(word)) return `does not take "${word}"`
  if (type !== 'number') return undefined
  const fits = (whole ? /^\d+$/ : /^\d*\.?\d+$/).test(word) && Number(word) >= minimum
  return fits ? undefined : `takes a ${whole ? 'whole ' : ''}number from ${minimum}, not "${word}"`
}

function remedyFor(word: string, choices: readonly string[]): string {
  return `${didYouMean(word, choices)}It takes: ${choices.join(', ')}.`
}
