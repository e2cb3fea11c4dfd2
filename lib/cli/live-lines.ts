/** Lines below a terminal's other output that are drawn again and again, and leave nothing behind. */
import { isDebugging } from '../base/errors/debug.ts'
import { readIfPresent } from '../base/files/files.ts'
import { toPrintable } from '../base/terminal/printable.ts'
import { writeRaw } from './output.ts'
import { terminal } from './terminal.ts'
import { oneLine } from './text/layout.ts'
import { cutToWidth } from './text/width.ts'

const ERASE_BELOW = '\r\x1b[J'
/** A terminal may give a character another width than we do, and a wrapped line would stay behind. */
const [NO_WRAP, WRAP] = ['\x1b[?7l', '\x1b[?7h']
const SPINNER = '|/-\\'
const SPINNER_MS = 200

/** Debugging output comes from other processes too, which would print into the live lines. */
export function canRedraw(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && process.env.TERM !== 'dumb' && !isDebugging()
}

/**
 * The cursor rests at the start of the first line. So the lines can be erased from there, however a
 * terminal has wrapped them after a resize, and no mode has to be restored after a kill.
 */
export class LiveLines implements Disposable {
  readonly #stream: NodeJS.WriteStream
  #isDrawn = false

  constructor(stream: NodeJS.WriteStream) {
    this.#stream = stream
    terminal.erase = () => this.#erase()
  }

  /** `layOut` gets the number of columns that a line may take. */
  draw(layOut: (width: number) => string[]): void {
    // A terminal that nobody has given a size reports 0.
    const width = (this.#stream.columns || 80) - 3
    const height = Math.max(2, (this.#stream.rows || 24) - 1)
    const all = layOut(width)
    if (all.length === 0 || isInBackground()) {
      this.#erase()
      return
    }
    const shown = all.length > height ? all.slice(0, height - 1) : all
    const more = all.length > height ? [`and ${all.length - shown.length} more`] : []
    const mark = SPINNER[Math.floor(Date.now() / SPINNER_MS) % SPINNER.length]
    const lines = [...shown, ...more].map(
      (line) => `${mark} ${cutToWidth(toPrintable(oneLine(line)), width)}`,
    )
    const up = lines.length > 1 ? `\x1b[${lines.length - 1}A` : ''
    writeRaw(this.#stream, `${ERASE_BELOW}${NO_WRAP}${lines.join('\n')}${WRAP}${up}\r`)
    this.#isDrawn = true
  }

  [Symbol.dispose](): void {
    this.#erase()
    terminal.erase = undefined
  }

  #erase(): void {
    if (this.#isDrawn) writeRaw(this.#stream, ERASE_BELOW)
    this.#isDrawn = false
  }
}

/** After `&` or `bg`, the last line of the terminal belongs to the shell's prompt. Only Linux tells. */
function isInBackground(): boolean {
  const stat = readIfPresent('/proc/self/stat')?.toString() ?? ''
  const [, , group, , , foreground] = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
  return foreground !== '-1' && foreground !== group
}
