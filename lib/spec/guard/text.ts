/** What the agent and the user read. */
import shellPrompt from '../../../share/prompts/guard/shell.md'
import stopPrompt from '../../../share/prompts/guard/stop.md'
import type { Refusal } from '../../base/errors/refusal.ts'
import type { Focus } from '../../base/project/focus.ts'
import { listed, shellCommand } from '../../base/text/text.ts'
import { asText, oneLine } from '../../cli/text/layout.ts'
import type { Objection } from './boundary/judge.ts'

const MOST_ITEMS = 12
const LONGEST_ITEM = 600

export function formatFocus({ modules, allow, task }: Focus): string {
  if (modules.length === 0) {
    return asText(['There is no focus, so no edit is refused. Set one with: concorde focus PATH'])
  }
  return asText([
    `Focus${task ? `, from the task ${task}` : ''}: ${modules.join(', ')}`,
    ...(allow.length > 0 ? [`Also writable: ${allow.join(', ')}`] : []),
  ])
}

export function describeFocus(focus: Focus | undefined): string {
  if (!focus) return ''
  const allowed = focus.allow.length > 0 ? `, with ${listed(focus.allow, 1000)}` : ''
  return listed(focus.modules, 1000) + allowed
}

export function formatRefusal(focus: Focus | undefined, objections: Objection[]): string {
  const { modules = [], task } = focus ?? {}
  const owners = [...new Set(objections.flatMap(({ owners = [] }) => owners))].slice(0, MOST_ITEMS)
  const paths = objections
    .flatMap(({ path, owners, canBeAllowed }) => (canBeAllowed && !owners ? path : []))
    .slice(0, MOST_ITEMS)
  const widen = (ids: string[], allowed: string[]) => {
    const words = [
      ...(task ? ['task', 'amend', task] : ['focus', '--add']),
      ...(task && ids.length > 0 ? ['--add-modules', ids.join()] : ids),
      ...allowed.map((path) => `--allow=${path}`),
    ]
    return oneLine(shellCommand(['concorde', ...words]))
  }
  const files = objections.flatMap(({ path, canBeAllowed }) => (canBeAllowed ? path : []))
  const narrower =
    owners.length > 0 && files.length <= MOST_ITEMS
      ? [`Or, for only ${files.length > 1 ? 'these files' : 'this file'}: ${widen([], files)}`]
      : []
  const advice =
    owners.length + paths.length > 0
      ? `If the change is needed, ask the user to run: ${widen(owners, paths)}`
      : 'If the change is needed, ask the user to make it.'
  return [
    `Concorde refused this edit. The focus is ${listed(modules)}.`,
    formatList(objections.map(describeObjection)),
    `Do not write it in another way. ${advice}`,
    ...narrower,
  ].join('\n')
}

export function describeObjection({ path, reason }: Objection): string {
  return `${path} ${reason}`
}

export function formatShellWrites(objections: Objection[]): string {
  return fill(shellPrompt, objections.map(describeObjection))
}

export function formatStop(findings: string[]): string {
  return fill(stopPrompt, findings)
}

export function describeFault({ locatedDetail, fields }: Refusal): string {
  return oneLine(`${locatedDetail}. ${fields.remedy}`).slice(0, LONGEST_ITEM)
}

/** Short enough that no agent cuts it off or puts it in a file. */
export function formatList(items: string[]): string {
  const lines = items
    .slice(0, MOST_ITEMS)
    .map((item) => `- ${oneLine(item).slice(0, LONGEST_ITEM)}`)
  const rest = items.length - lines.length
  return [...lines, ...(rest > 0 ? [`- and ${rest} more`] : [])].join('\n')
}

function fill(prompt: string, findings: string[]): string {
  return prompt.trim().replace('{findings}', () => formatList(findings))
}
