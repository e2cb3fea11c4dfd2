import { isObject, jsonOrUndefined } from '../../../base/json/json.ts'

const STATUSES: unknown[] = ['ok', 'blocked', 'failed']

/**
 * Collects a program's stdout and finds the worker result in it: JSON on one line, or indented over
 * several.
 */
export class CommandOutput {
  /**
   * The last result printed. Later text does not clear it, or a `blocked` result would be read as
   * plain text and so as `ok`.
   */
  result: unknown
  endsWithResult = false
  readonly #lines: string[] = []
  /** The line on which an object began that has not ended yet. */
  #opening: number | undefined

  get text(): string {
    return this.#lines.join('\n').trim()
  }

  add(raw: string): void {
    const line = raw.replace(/^\uFEFF/, '').trimEnd()
    if (line.startsWith('{')) this.#opening = this.#lines.length
    this.#lines.push(line)
    if (line === '') return
    const value = this.#objectEndingAt(line)
    this.endsWithResult = isMeantAsResult(value)
    if (this.endsWithResult) this.result = value
  }

  #objectEndingAt(line: string): unknown {
    if (line !== '}') return line.endsWith('}') ? parseCandidate(line) : undefined
    const opening = this.#opening
    this.#opening = undefined
    return opening === undefined ? undefined : parseCandidate(this.#lines.slice(opening).join('\n'))
  }
}

/** A parse that fails is slow, and a program may print very many lines that end in a brace. */
function parseCandidate(text: string): unknown {
  return text.includes('"status"') ? jsonOrUndefined(text) : undefined
}

/** A result with a mistake still counts as a result, so that the mistake is reported. */
function isMeantAsResult(value: unknown): boolean {
  if (!isObject(value) || !('status' in value)) return false
  return 'summary' in value || STATUSES.includes(value.status)
}
