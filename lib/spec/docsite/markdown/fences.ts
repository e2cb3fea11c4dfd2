import { createHash } from 'node:crypto'
import type { Token } from 'markdown-it'
import { isObject, jsonOrUndefined } from '../../../base/json/json.ts'
import type { SpecPromise } from '../../reading/promises.ts'
import { byline, type Content, Html, html, list, tag } from '../html/html.ts'
import type { RenderContext } from './context.ts'

const CHECKED = html`${tag('checked')} Each shape and arrow matches the declared relations.`
const UNCHECKED = html`${tag('not checked', 'caution')} Validation does not read a diagram in this place.`
const ILLUSTRATIVE = html`${tag('illustrative', 'caution')} A sketch. It declares nothing and is not checked.`

/** As in the theme's site.css. */
const BACKGROUNDS = { light: '#ffffff', dark: '#1b1b1f' }

export function renderFence(
  token: Token,
  promise: SpecPromise | undefined,
  context: RenderContext,
) {
  const [language = '', ...marks] = token.info.trim().split(/\s+/)
  if (promise?.contract) return renderContract(promise.id, promise.contract, context)
  if (language.toLowerCase() === 'd2') return renderDiagram(token, marks.join(' '), context)
  return renderCode(token.content, language, context)
}

async function renderCode(text: string, language: string, { site }: RenderContext): Promise<Html> {
  const pre = new Html(await site.tools.highlight(text.replace(/\n$/, ''), language.toLowerCase()))
  return html`<div class="code"><span class="language">${language}</span>${pre}</div>\n`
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
async function renderDiagram({ content, map }: Token, mark: string, context: RenderContext) {
  const { site, reading } = context
  const line = (map?.[0] ?? 0) + 1
  const listing = await renderCode(content, 'd2', context)
  const drawing = await site.tools.draw(content).catch(reasonOf)
  if (typeof drawing === 'string') {
    site.warnings.add(`${reading.path}:${line}: D2 cannot draw this: ${drawing}`)
    return html`<figure class="diagram">${listing}<figcaption>${tag('not drawn', 'caution')} ${drawing}</figcaption></figure>\n`
  }
  const images = (['light', 'dark'] as const).map((scheme) => {
    const svg = withBackground(drawing[scheme], scheme)
    const address = `assets/diagram.${createHash('sha256').update(svg).digest('hex').slice(0, 16)}.svg`
    site.attachments.set(address, svg)
    const image = html`<img src="${site.base + address}" ${sizeOf(svg)} alt="Diagram of ${drawing.labels.join(', ')}">`
    return html`<a class="in-${scheme}" href="${site.base + address}" title="Open the diagram alone">${image}</a>`
  })
  const isIllustrative = mark.toLowerCase() === 'illustrative'
  const caption = isIllustrative ? ILLUSTRATIVE : describeCheck(line, context)
  return html`<figure class="diagram ${isIllustrative && 'illustrative'}"><div class="drawing">${images}</div>
<details><summary>D2 source</summary>${listing}</details>
${caption && html`<figcaption>${caption}</figcaption>`}</figure>\n`
}

function describeCheck(line: number, { site, reading: { path } }: RenderContext): Content {
  if (!site.specs.documents.has(path)) return false
  const problems = site.diagramChecks.get(path)?.get(line)
  if (!problems) return UNCHECKED
  if (problems.length === 0) return CHECKED
  site.warnings.add(`${path}:${line}: this diagram fails validation: ${problems[0]}`)
  return html`${tag('fails validation', 'failed')} Do not rely on this diagram.${list(problems)}`
}

/** Opened alone, a drawing would otherwise stand on the browser's white. */
function withBackground(svg: string, scheme: keyof typeof BACKGROUNDS): string {
  return svg.replace('<svg', `<svg style="background: ${BACKGROUNDS[scheme]}"`)
}

/** With its size known, a late image does not push the linked anchor away, and the theme can limit its shrinking. */
function sizeOf(svg: string): Html {
  const [, width, height] = /<svg[^>]* width="(\d+)" height="(\d+)"/.exec(svg) ?? []
  return html`width="${width}" height="${height}" style="--width: ${width}px"`
}

/** D2 reports syntax errors as a JSON array. */
function reasonOf({ message }: Error): string {
  const [first] = [jsonOrUndefined(message)].flat()
  return isObject(first) ? String(first.errmsg).replace(/^index:/, 'at ') : message
}
