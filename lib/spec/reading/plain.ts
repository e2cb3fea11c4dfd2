/**
 * Loading and warming the Markdown parser takes as long as all the rest of a grant. Most readings
 * can do without it: once their code is cut out, nothing is left that could hide a link or a heading.
 */

const UNINDENTED_FENCE =
  /^(?:(`{3,})(?!`)[^`\n]*\n(?:.*\n)*? {0,3}\1`*|(~{3,})(?!~).*\n(?:.*\n)*? {0,3}\2~*) *$/gm
const CODE_SPAN = /(?<!`)`[^`|\n]+`(?!`)/g
const ANCHOR = /<a id="[\w.-]+"><\/a>/g

/** Other code, HTML, escapes, entities, images, reference links, front matter and deep indents. */
const NEEDS_PARSER = /[`<\\\t\r]|~~~|&#?\w+;|!\[|\]:|^---|(?:^|\n)[-+*>\d.) ]* {4}/

const LINK = /\[[^[\]|\n]*\]\(([^\s()|]+)\)/g

/** The text without its code and anchors, or undefined when only the parser can read it. */
export function plainProse(text: string): string | undefined {
  const prose = text
    .replace(UNINDENTED_FENCE, '')
    .replace(CODE_SPAN, ' code ')
    .replace(ANCHOR, ' . ')
  return NEEDS_PARSER.test(prose) ? undefined : prose
}

/** The targets of the links in `prose`, or undefined when one of them is not `[text](target)`. */
export function plainLinks(prose: string): string[] | undefined {
  const targets = [...prose.matchAll(LINK)].flatMap(([, target]) => target ?? [])
  return targets.length === prose.split('](').length - 1 ? targets : undefined
}
