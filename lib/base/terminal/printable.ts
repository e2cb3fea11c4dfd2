/** Keeps printed text from acting on the terminal or the CI runner that reads it. */
// biome-ignore-all lint/suspicious/noControlCharactersInRegex: This file is about those characters.

/** It is random, so no file or message can contain it. */
const VERBATIM_MARK = `\x1b[${Math.random().toString().replace(/\D/g, '')}z`

/** Colours and cursor movements, then titles, links and other strings that a terminal acts on. */
const ESCAPE_SEQUENCE = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)/g

/** Control characters but for tab and line feed, line separators, and overrides of the writing direction. */
const CONTROL_CHARACTER = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g

/** Each match ends in the character that is escaped to break the command. */
const RUNNER_COMMANDS = [
  // GitHub Actions, which skips spaces and invisible characters at the start of a line.
  /^[\t\p{Zs}\p{Cf}]*:(?=:[^:\n].*::)/gmu,
  // The older form of GitHub Actions, Azure Pipelines and TeamCity, anywhere in a line.
  /##(?=\[|vso|teamcity)/gi,
  // GitLab.
  /section_(?:start|end):(?=\d)/g,
]

/** Each of those commands holds one of these. */
const COMMAND_SIGNS = ['::', '##', 'section_']

/** Marks text that `toPrintable` must leave as it is, such as our own colour codes. */
export function verbatim(text: string): string {
  return VERBATIM_MARK + text + VERBATIM_MARK
}

/**
 * Removes escape sequences, and writes each other character that would act as `\uXXXX`. JSON reads
 * that as the character itself, so the values in a JSON text stay exact.
 */
export function toPrintable(text: string): string {
  const parts = text.split(VERBATIM_MARK)
  return parts.map((part, index) => (index % 2 === 1 ? part : escapeCommands(part))).join('')
}

/** For text that other programs will print, such as a commit message. */
export function withoutControlCodes(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(ESCAPE_SEQUENCE, '')
    .replace(CONTROL_CHARACTER, escapeCharacter)
}

export function escapeCharacter(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
}

function escapeCommands(text: string): string {
  // Looking for these first is several times faster, and a result may have megabytes.
  const mayHoldCommand = COMMAND_SIGNS.some((sign) => text.includes(sign))
  if (!mayHoldCommand && text.search(CONTROL_CHARACTER) < 0) return text
  const escapeLast = (match: string) => match.slice(0, -1) + escapeCharacter(match.slice(-1))
  return RUNNER_COMMANDS.reduce(
    (result, command) => result.replace(command, escapeLast),
    withoutControlCodes(text),
  )
}
