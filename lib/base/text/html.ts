import { withoutControlCodes } from '../terminal/printable.ts'

/** Markup that is safe to put in a page. Any other value is text, and is escaped on its way in. */
export class Html {
  readonly markup: string

  constructor(markup: string) {
    this.markup = markup
  }
}

type Content = Html | string | number | false | null | undefined | Content[]

export function html(literals: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(String.raw({ raw: literals }, ...values.map(markupOf)))
}

/** A whole page that loads nothing and runs no script. */
export function standalonePage(title: string, styles: string, body: Html): string {
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${new Html(styles)}</style>
${body}
</html>
`.markup
}

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup
  if (Array.isArray(content)) return content.map(markupOf).join('')
  if (content === false) return ''
  const text = withoutControlCodes(String(content ?? ''))
  return text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`)
}
