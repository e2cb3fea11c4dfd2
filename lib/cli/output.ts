import type { Refusal } from '../base/errors/refusal.ts'
import { chainText } from '../base/errors/text.ts'
import type { Reply } from './declaration.ts'
import { paint } from './text/colour.ts'

export const USAGE_STATUS = 2

const USAGE_CODES = new Set(['invalid_command', 'not_a_repository'])

/** The usual shape of a refusal: `{"error": link}`, and the same chain as text for a person. */
export function refusalReply(refusal: Refusal, actor: string, exitCode = 1): Reply {
  const error = refusal.toLink({ level: 'command', actor })
  return {
    output: { error },
    message: chainText(error),
    exitCode: USAGE_CODES.has(refusal.code) ? USAGE_STATUS : exitCode,
  }
}

/** Never calls `process.exit`, which would cut off the output for a slow reader. */
export function print({ output, text, message, exitCode = 0 }: Reply): void {
  process.exitCode = exitCode
  if (text !== undefined) write(process.stdout, text)
  else if (output !== undefined) {
    write(process.stdout, `${JSON.stringify(output, null, process.stdout.isTTY ? 2 : 0)}\n`)
  }
  if (message) write(process.stderr, `${message}\n`)
}

/** Tells a person who is watching what happens. Pipes and logs get none of it. */
export function progress(line: string): void {
  if (!process.stderr.isTTY) return
  write(process.stderr, `${paint('dim', line, process.stderr)}\n`)
}

function write(stream: NodeJS.WriteStream, text: string): void {
  if (stream.listenerCount('error') === 0) stream.on('error', onWriteError)
  stream.write(text)
}

function onWriteError({ code }: NodeJS.ErrnoException): void {
  // A reader that has seen enough, such as `head`, is no failure. A full disk is one.
  if (code !== 'EPIPE') process.exitCode ||= 1
}
