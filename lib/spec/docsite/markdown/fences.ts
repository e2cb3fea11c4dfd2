import { createHash } from 'node:crypto'
import type { Token } from 'markdown-it'
import { isObject, jsonOrUndefined } from '../../../base/json/json.ts'
import type { SpecPromise } from '../../reading/promises.ts'
import { byline, Html, html, tag } from '../html/html.ts'
import type { RenderContext } from './context.ts'

const CHECKED = html`${tag('checked')} Validation checks each shape and arrow against the declared relations.`
const ILLUSTRATIVE = html`${tag('illustrative', 'caution')} A sketch. It declares nothing and is not checked.`

export function renderFence(
  token: Token,
  promise: SpecPromise | undefined,
  context: RenderContext,
) {
  const [language = '', ...marks] = token.info.trim().split(/\s+/)
  if (promise?.contract) return renderContract(promise.id, promise.contract, context)
  if (language === 'd2') return renderDiagram(token, marks.length > 0, context)
  return renderCode(token.content, language, context)
}

async function renderCode(text: string, language: string, { site }: RenderContext): Promise<Html> {
  const pre = new Html(await site.tools.highlight(text.replace(/\n$/, ''), language.toLowerCase()))
  const controls = html`<button title="Copy" class="copy"></button><span class="lang">${language}</span>`
  return html`<div class="language-${language} vp-adaptive-theme">${controls}${pre}</div>\n`
}

async function renderContract(id: string, fields: Record<string, unknown>, context: RenderContext) {
  const json = (value: unknown) =>
    renderCode(JSON.stringify(value ?? null, null, 2), 'json', context)
  return html`<section class="contract-box" id="${id}">
${byline(tag('contract', 'contract'), id, tag(`version ${fields.version}`))}
<p>${String(fields.semantics ?? '')}</p>
<details open><summary>Example</summary>${await json(fields.example)}</details>
<details><summary>Schema</summary>${await json(fields.schema)}</details>
</section>\n`
}

/** A drawing is published as an image, so that nothing in it can run or restyle the page. */
async function renderDiagram(
  { content, map }: Token,
  isIllustrative: boolean,
  context: RenderContext,
) {
  const { site, reading } = context
  const listing = await renderCode(content, 'd2', context)
  const drawing = await site.tools.draw(content).catch(reasonOf)
  if (typeof drawing === 'string') {
    site.warnings.add(`${reading.path}:${(map?.[0] ?? 0) + 1}: D2 cannot draw this: ${drawing}`)
    return html`<figure class="diagram">${listing}<figcaption>${tag('not drawn', 'caution')} ${drawing}</figcaption></figure>\n`
  }
  const images = (['light', 'dark'] as const).map((scheme) => {
    const svg = drawing[scheme]
    const address = `assets/diagram.${createHash('sha256').update(svg).digest('hex').slice(0, 16)}.svg`
    site.attachments.set(address, svg)
    const image = html`<img src="${site.base + address}" ${sizeOf(svg)} alt="Diagram of ${drawing.labels.join(', ')}">`
    return html`<a class="in-${scheme}" href="${site.base + address}" target="_blank">${image}</a>`
  })
  const isSpec = site.specs.documents.has(reading.path)
  const caption = isIllustrative ? ILLUSTRATIVE : isSpec && CHECKED
  return html`<figure class="diagram ${isIllustrative && 'illustrative'}">${images}
<details><summary>D2 source</summary>${listing}</details>
${caption && html`<figcaption>${caption}</figcaption>`}</figure>\n`
}

/** With its size known, an image that loads late does not push the linked anchor away. */
function sizeOf(svg: string): Html {
  const [, width, height] = /<svg[^>]* width="(\d+)" height="(\d+)"/.exec(svg) ?? []
  return html`width="${width}" height="${height}"`
}

/** D2 reports syntax errors as a JSON array. */
function reasonOf({ message }: Error): string {
  const [first] = [jsonOrUndefined(message)].flat()
  return isObject(first) ? String(first.errmsg).replace(/^index:/, 'at ') : message
}
