import type { Declaration, Parameter } from './declaration.ts'

export function isRepeatable({ type }: Parameter): boolean {
  return type === 'list' || type === 'ids' || type === 'pairs'
}

export function flagName(name: string): string {
  return name.length === 1 ? `-${name}` : `--${name}`
}

/** How a parameter is typed: `--type TYPE`, `TASK`, `-- CMD...`. */
export function usageOf(name: string, parameter: Parameter): string {
  const value = parameter.value ?? name.toUpperCase()
  if (parameter.position === 'command') return `-- ${value}...`
  if (parameter.position) return isRepeatable(parameter) ? `${value}...` : value
  if (parameter.type === 'switch') return flagName(name)
  return `${flagName(name)} ${value}${parameter.type === 'ids' ? ',...' : ''}`
}

export function synopsis({ name, parameters }: Declaration): string {
  const words = Object.entries(parameters).map(([key, parameter]) =>
    parameter.required ? usageOf(key, parameter) : `[${usageOf(key, parameter)}]`,
  )
  return wrap([`concorde ${name}`, ...words], 80).join('\n    ')
}

export function helpFor(parameter: Parameter): string {
  const choices = parameter.choices ? ` One of: ${parameter.choices.join(', ')}.` : ''
  const repeats =
    ['list', 'pairs'].includes(parameter.type) && !parameter.position ? ' May be repeated.' : ''
  return parameter.help + choices + repeats
}

/** Two columns for a terminal: names on the left, wrapped text on the right. */
export function columns(rows: [string, string][], leastWidth = 0): string {
  const width = Math.max(leastWidth, ...rows.map(([name]) => name.length)) + 4
  return rows
    .map(([name, text]) => {
      const lines = wrap(text.split(' '), 100 - width)
      return `  ${name}`.padEnd(width) + lines.join(`\n${' '.repeat(width)}`)
    })
    .join('\n')
}

export function wrap(words: string[], width: number): string[] {
  const lines: string[] = []
  for (const word of words) {
    const last = lines.at(-1)
    if (last === undefined || last.length + word.length >= width) lines.push(word)
    else lines[lines.length - 1] = `${last} ${word}`
  }
  return lines
}
