import { singleSpaced } from '../base/text/text.ts'

/** A user's words on one line, escaped so that Markdown shows them as they are. */
export function escapeMarkdown(text: string): string {
  return singleSpaced(text).replace(/[\\`*_[\]<>{}#|&~]/g, '\\$&')
}
