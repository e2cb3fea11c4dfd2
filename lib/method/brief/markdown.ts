import { fenceFor } from '../../base/text/text.ts'

/** Fills each `{{name}}` of a template, in one pass, so that a user's own braces stay text. */
export function fillTemplate(template: string, values: Record<string, string>): string {
  return template.replace(/\{\{(\w+)\}\}/g, (_, name: string) => {
    const value = values[name]
    if (value === undefined) throw new Error(`a prompt has no value for {{${name}}}`)
    return value.trim()
  })
}

export function bullets(items: string[], whenEmpty: string): string {
  return items.length === 0 ? whenEmpty : items.map((item) => `- ${item}`).join('\n')
}

/** Cuts the list off after `limit` items, to keep the brief short. */
export function firstBullets(items: string[], limit = 30): string {
  const rest = items.length > limit ? [`and ${items.length - limit} more`] : []
  return bullets([...items.slice(0, limit), ...rest], '')
}

export function fenced(text: string): string {
  const fence = fenceFor(text)
  return `${fence}\n${text}\n${fence}`
}

export function fencedJson(value: unknown): string {
  return fenced(JSON.stringify(value, null, 2))
}
