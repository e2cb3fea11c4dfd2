/** What the formats for people share. */

import { escapeCharacter } from '../../base/terminal/printable.ts'

export const FORMAT_PARAMETER = {
  type: 'string',
  choices: ['json', 'text'],
  help: 'How to print the result.',
} as const

/** For a command that is meant first for people. */
export const TERMINAL_FORMAT_PARAMETER = {
  ...FORMAT_PARAMETER,
  help: 'How to print the result; by default text on a terminal, and JSON in a pipe.',
} as const

/** Decides by the value of `TERMINAL_FORMAT_PARAMETER`. */
export function wantsText(format: string | undefined): boolean {
  return format ? format === 'text' : process.stdout.isTTY
}

export interface Branch {
  label: string
  /** Set in a column of its own, left of the tree. */
  margin?: string
  children: Branch[]
}

/** Draws trees as `tree` does. It keeps its own stack, since Modules may nest thousands deep. */
export function drawTrees(roots: Branch[]): string[] {
  const rows: { margin: string; line: string }[] = []
  const pending = roots.map((branch) => ({ branch, lead: '', rail: '' })).reverse()
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { branch, lead, rail } = next
    rows.push({ margin: branch.margin ?? '', line: lead + branch.label })
    for (const [fromEnd, child] of [...branch.children].reverse().entries()) {
      const [fork, stem] = fromEnd === 0 ? ['└── ', '    '] : ['├── ', '│   ']
      pending.push({ branch: child, lead: rail + fork, rail: rail + stem })
    }
  }
  const width = rows.reduce((widest, { margin }) => Math.max(widest, margin.length), 0)
  return rows.map(({ margin, line }) => (width === 0 ? line : `${margin.padEnd(width)}  ${line}`))
}

/** Rows with their cells in columns. */
export function table(rows: string[][]): string[] {
  const widths: number[] = []
  for (const row of rows) {
    for (const [column, { length }] of row.entries()) {
      widths[column] = Math.max(widths[column] ?? 0, length)
    }
  }
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  )
}

/** A heading with its items below it, or nothing when there are none. */
export function section(heading: string, items: string[]): string[] {
  return items.length === 0 ? [] : ['', heading, ...items.map((item) => `  ${item}`)]
}

/** The lines of a text that someone has typed or pasted. */
export function linesOf(text: string): string[] {
  return text.trim().replaceAll('\t', '  ').split(/\r?\n/)
}

export function asText(lines: string[]): string {
  return lines.map((line) => `${oneLine(line)}\n`).join('')
}

export function warningsText(warnings: string[]): string {
  return warnings.map((warning) => `warning: ${warning}`).join('\n')
}

/** Escapes control characters, so that a title or id can neither end its line nor steer a terminal. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029]/gu, escapeCharacter)
}
