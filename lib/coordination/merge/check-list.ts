import { split } from 'shlex'
import { usageError } from '../../base/errors/refusal.ts'
import { shellCommand } from '../../base/text/text.ts'
import { hasPart } from '../../cli/load.ts'

const VALIDATION = ['concorde', 'spec-validation']

/** Passed on as an argument, such a word would let `true && false` pass. */
const SHELL_OPERATOR = /^(?:&&?|\|\|?|[12]?>>?|<|2>&1)$/

/** The commands that a merge must pass: those that were given, and then the validation of the Specs. */
export function listMergeChecks(root: string, given: string[][]): string[][] {
  return hasPart(root, 'spec') && !given.some(isValidation) ? [...given, VALIDATION] : given
}

export function isValidation(argv: string[]): boolean {
  return argv.join(' ') === VALIDATION.join(' ')
}

/** The program and the arguments that one `--check` names. */
export function parseCheckCommand(line: string): string[] {
  const argv = wordsOf(line)
  const operator = [...new Set(argv)].find(
    (word) => SHELL_OPERATOR.test(word) && line.includes(` ${word} `),
  )
  if (operator === undefined && argv[0]) return argv
  throw usageError(
    `--check runs one program without a shell, but got: ${line}`,
    `Repeat --check for each command, or name the shell: --check ${shellCommand([shellCommand(['sh', '-c', line])])}`,
  )
}

function wordsOf(line: string): string[] {
  try {
    return split(line)
  } catch {
    throw usageError(
      `--check has a quote or a backslash that does not end: ${line}`,
      'Quote its words as you would in a shell.',
    )
  }
}
