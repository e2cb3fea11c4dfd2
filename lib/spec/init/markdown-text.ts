/** A user's words on one line, escaped so that Markdown shows them as they are. */
export function markdownText(text: string): string {
  return oneLine(text).replace(/[\\`*_[\]<>{}#|&~]/g, '\\$&')
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim()
}
