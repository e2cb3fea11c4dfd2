import { type Code, contentOf } from '../../tests/code/code.ts'
import { LONGEST_EXPRESSION } from '../codebase/imports.ts'

/** A call of `include!`, `include_str!` or `include_bytes!`. */
export interface Include {
  /** The path, or for a computed one the start of the expression. */
  specifier: string
  /** What the path starts from: the file's folder, its package's, or the build script's output. */
  base: 'file' | 'package' | 'output' | 'computed'
  isCode: boolean
}

const BASES: Record<string, Include['base']> = {
  '"CARGO_MANIFEST_DIR"': 'package',
  '"OUT_DIR"': 'output',
}

export function readInclude(code: Code, name: number): Include | undefined {
  if (!/^include(?:_str|_bytes)?$/.test(code.word(name))) return undefined
  const isCode = code.word(name) === 'include'
  const [argument] = code.split(code.inside(name + 2), ',')
  if (!argument) return undefined
  const openingOf = (macro: string, from: number) => {
    const at = /^(?:std|core)$/.test(code.word(from)) ? from + 2 : from
    return code.word(at) === macro ? at + 2 : undefined
  }
  const concat = openingOf('concat', argument.from)
  const parts = concat ? code.split(code.inside(concat), ',') : [argument]
  const variable = openingOf('env', parts[0]?.from ?? -1)
  const base = variable ? (BASES[code.word(variable + 1)] ?? 'computed') : 'file'
  const rest = parts.slice(variable ? 1 : 0)
  const literals = rest.filter(({ from }) => code.isString(from))
  if (base === 'output' || (base !== 'computed' && literals.length === rest.length)) {
    return {
      specifier: literals.map(({ from }) => contentOf(code.word(from))).join(''),
      base,
      isCode,
    }
  }
  const to = Math.min(argument.to, argument.from + LONGEST_EXPRESSION)
  const specifier = code
    .words({ ...argument, to })
    .join('')
    .slice(0, LONGEST_EXPRESSION)
  return { specifier, base: 'computed', isCode }
}
