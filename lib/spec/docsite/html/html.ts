/** Markup that is safe to publish. Plain strings are escaped when they are inserted into it. */
export class Html {
  readonly text: string

  constructor(text: string) {
    this.text = text
  }
}

export type Content = Html | string | number | false | undefined | Content[]

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' }

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"]/g, (character) => ENTITIES[character] ?? '')
}

export function html(markup: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(String.raw({ raw: markup }, ...values.map(textOf)))
}

export function joined(items: Content[], separator = ', '): Content[] {
  return items.map((item, index) => [index > 0 && separator, item])
}

/** A heading in the form that the search and the page's outline find. */
export function heading(level: number, id: string, title: Content): Html {
  const link = html`<a class="header-anchor" href="#${id}" aria-label="Link to this section"></a>`
  return html`<h${level} id="${id}" tabindex="-1">${title}${link}</h${level}>\n`
}

export function tag(text: string, kind = ''): Html {
  return html`<span class="tag ${kind}">${text}</span>`
}

/** The line under a title, with the node's kind, its id and other details. */
export function byline(kind: Content, id: string, rest?: Content): Html {
  return html`<p class="byline">${kind} <span class="id">${id}</span> ${rest}</p>\n`
}

/** Named values. Those without a value are left out. */
export function facts(rows: [name: Content, value: Content][], kind = ''): Content {
  const filled = rows
    .filter(([, value]) => textOf(value) !== '')
    .map(([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`)
  return filled.length > 0 && html`<dl class="facts ${kind}">${filled}</dl>\n`
}

export function list(items: Content[]): Content {
  return items.length > 0 && html`<ul>${items.map((item) => html`<li>${item}</li>`)}</ul>`
}

function textOf(value: Content): string {
  if (value instanceof Html) return value.text
  if (Array.isArray(value)) return value.map(textOf).join('')
  return value === false || value === undefined ? '' : escapeHtml(String(value))
}
