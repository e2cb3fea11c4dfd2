import { usageError } from '../../base/errors/refusal.ts'

export const MESSAGE_PARAMETER = {
  type: 'string',
  value: 'TEXT',
  help: "The commit's subject. Further lines replace the task's goal as its body.",
} as const

/** Call it before slow checks. */
export function requireUsableMessage(message: string | undefined): void {
  if (message === undefined || (message.trim() && !message.includes('\0'))) return
  throw usageError(
    `--message ${message.trim() ? 'has a NUL character, which Git refuses' : 'is empty'}`,
    "Give the commit's subject as text, or leave the flag out.",
  )
}
