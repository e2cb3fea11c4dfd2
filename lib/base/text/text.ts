import { Refusal } from '../errors/refusal.ts'

/** The text of a file as Concorde reads every file: UTF-8, without a BOM, with LF line ends. */
export function decodeText(bytes: Uint8Array, path: string): string {
  try {
    return UTF8.decode(bytes).replaceAll('\r\n', '\n')
  } catch {
    throw new Refusal({
      code: 'invalid_encoding',
      detail: 'the file is not UTF-8 text',
      remedy: 'Save it with the encoding UTF-8.',
      location: { path },
    })
  }
}

const UTF8 = new TextDecoder('utf-8', { fatal: true })

/** `3 files`, `1 file`. */
export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`
}

/** A list for a message, shortened if it is long. */
export function listed(items: readonly string[], limit = 10): string {
  const rest = items.length - limit
  return items.slice(0, limit).join(', ') + (rest > 0 ? ` and ${rest} more` : '')
}

/** Words as a command that a user can paste into a shell. */
export function shellCommand(words: readonly string[]): string {
  return words
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`))
    .join(' ')
}

export function singleSpaced(text: string): string {
  return text.replace(/\s+/g, ' ').trim()
}

/** A Markdown code fence that nothing in `text` can close. */
export function fenceFor(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  return '`'.repeat(longest + 1)
}
