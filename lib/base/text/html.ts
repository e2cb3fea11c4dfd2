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

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup
  if (Array.isArray(content)) return content.map(markupOf).join('')
  if (content === false) return ''
  return String(content ?? '').replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`)
}
