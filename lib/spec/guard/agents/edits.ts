/** Reads the input of an edit tool. The agents' tools differ only in the names of their fields. */
import { isObject } from '../../../base/json/json.ts'
import { textIn } from './call.ts'
import { type FileEdit, readPatch, replaceOnce } from './patch.ts'

export type { FileEdit }

const FIELDS = {
  path: ['file_path', 'filePath', 'path', 'notebook_path', 'target_file', 'target_notebook'],
  content: ['content', 'contents', 'file_text'],
  old: ['old_string', 'oldString', 'old_str'],
  new: ['new_string', 'newString', 'new_str'],
  patch: ['command', 'patchText', 'patch', 'input'],
}

/** Empty if the input names no file. */
export function readEdits(input: unknown): FileEdit[] {
  if (typeof input === 'string') return readPatch(input)
  if (!isObject(input)) return []
  const path = textIn(field(input, 'path'))
  if (path === undefined) return readPatch(field(input, 'patch') ?? '')
  const steps = Array.isArray(input.edits) ? input.edits : [input]
  return [{ path, apply: (text) => steps.reduce<string | undefined>(applyStep, text) }]
}

/** Copilot has one tool that both shows and edits files. */
export function onlyReads(input: unknown): boolean {
  return isObject(input) && input.command === 'view'
}

export function readShellCommand(input: unknown): string {
  const command = isObject(input) ? input.command : undefined
  return Array.isArray(command) ? command.join(' ') : (textIn(command) ?? '')
}

function applyStep(text: string | undefined, step: unknown): string | undefined {
  if (text === undefined || !isObject(step)) return undefined
  const [old, replacement] = [field(step, 'old'), field(step, 'new')]
  if (old === undefined || replacement === undefined) return field(step, 'content')
  if (old === '') return replacement
  const isForAll = step.replace_all || step.replaceAll || step.allow_multiple
  if (!isForAll) return replaceOnce(text, old, replacement)
  return text.includes(old) ? text.split(old).join(replacement) : undefined
}

function field(input: Record<string, unknown>, name: keyof typeof FIELDS): string | undefined {
  return FIELDS[name].map((key) => input[key]).find((value) => typeof value === 'string')
}
