import { fstatSync, writeSync } from 'node:fs'
import { toPrintable } from '../base/terminal/printable.ts'
import type { Reply } from './declaration.ts'
import { terminal } from './terminal.ts'
import { paint } from './text/colour.ts'

const STDOUT = 1

/** Never calls `process.exit`, which would cut off the output for a slow reader. */
export function print(reply: Reply, { verbose = false } = {}): void {
  const { output, text, message, shortMessage, exitCode = 0 } = reply
  const isShort = shortMessage !== undefined && process.stderr.isTTY && !verbose
  // A person reads the short error. The JSON beside it would scroll it off the screen.
  const showsJson = output !== undefined && !(isShort && isTerminal())
  process.exitCode = exitCode
  if (text !== undefined) printResult(text)
  else if (showsJson) printResult(`${JSON.stringify(output, null, isTerminal() ? 2 : 0)}\n`)
  const words = isShort ? shortMessage : message
  if (words) printMessage(words)
}

/** Words for a person or a log, on stderr, while the command goes on. */
export function printMessage(words: string): void {
  printText(process.stderr, `${words}\n`)
}

/** Looks at the raw arguments, so that it also serves when they cannot be parsed. */
export function printOptions(argv: string[]): { verbose: boolean } {
  const own = argv.includes('--') ? argv.slice(0, argv.indexOf('--')) : argv
  return { verbose: own.includes('--verbose') }
}

/** Tells a person who is watching what happens. Pipes and logs get none of it. */
export function progress(line: string): void {
  if (process.stderr.isTTY) printMessage(paint('dim', line, process.stderr))
}

export function printText(stream: NodeJS.WriteStream, text: string): void {
  terminal.catchUp?.()
  terminal.erase?.()
  writeRaw(stream, toPrintable(text))
}

/** Making `process.stdout` loads Node's network modules, which takes a tenth of a quick command's time. */
function isTerminal(): boolean {
  return fstatSync(STDOUT).isCharacterDevice() && process.stdout.isTTY
}

/** For the same reason, it writes to the descriptor itself for as long as that takes all. */
function printResult(text: string): void {
  if (terminal.hasWritten || terminal.catchUp || isTerminal()) {
    printText(process.stdout, text)
    return
  }
  const bytes = Buffer.from(toPrintable(text))
  let written = 0
  try {
    while (written < bytes.length) written += writeSync(STDOUT, bytes, written)
  } catch (error) {
    const failure = error as NodeJS.ErrnoException
    if (failure.code === 'EAGAIN') writeRaw(process.stdout, bytes.subarray(written))
    else onWriteError(failure)
  }
}

/** For text that is meant to act on the terminal. */
export function writeRaw(stream: NodeJS.WriteStream, text: string | Buffer): void {
  terminal.hasWritten = true
  if (!stream.listeners('error').includes(onWriteError)) stream.on('error', onWriteError)
  stream.write(text)
}

function onWriteError({ code }: NodeJS.ErrnoException): void {
  // A closed pipe, as after `head`, is not a failure. A full disk is.
  if (code !== 'EPIPE') process.exitCode ||= 1
}
