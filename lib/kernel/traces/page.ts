/** A trace as one page that loads nothing and runs no script. */
import { isAbsolute } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { TraceTree } from '#schemas/trace-tree'
import styles from '../../../share/trace.css'
import type { Evidence, Link } from '../../base/errors/refusal.ts'
import { isFile } from '../../base/files/files.ts'
import { isWithin } from '../../base/files/paths.ts'
import { type Html, html, standalonePage } from '../../base/text/html.ts'
import { type Failure, findFailure } from './failures.ts'
import { type Span, Timeline } from './timeline.ts'
import { COLUMNS, cellsOf, durationText, labelOf, statusOf, titleOf } from './words.ts'

/** `failures` may be of nodes that were cut from `tree`. */
export function tracePage(tree: TraceTree, failures: Failure[]): string {
  const timeline = new Timeline(tree)
  const cells = cellsOf(tree)
  const totals = COLUMNS.map((name, n) => cells[n] && html`<div><dt>${name}<dd>${cells[n]}</div>`)
  const errors = failures.map(
    (failure) =>
      html`<section id="${anchorOf(failure, failures)}"><h3>${failure.place}</h3>${chainOf(failure.error, failure, failures)}</section>`,
  )
  const body = html`<h1>${titleOf(tree)}</h1>
<p class="quiet">Started ${tree.started_at}${tree.ended_at && `, ended ${tree.ended_at}`}</p>
<dl class="totals">${totals}</dl>
<h2>Timeline</h2>
<table>
<thead><tr><th>WORK${COLUMNS.map((name) => html`<th>${name}`)}<th class="axis">
<tbody>${rowsOf(tree, 0, timeline, failures)}
</table>
${timeline.pauses.length > 0 && html`<p class="quiet">A hatched pause is drawn shorter than it was.</p>`}
${errors.length > 0 && html`<h2>Errors</h2>${errors}`}`
  return standalonePage(`${titleOf(tree)} - Concorde trace`, styles, body)
}

function rowsOf(node: TraceTree, depth: number, timeline: Timeline, failures: Failure[]): Html {
  const span = timeline.spanOf(node)
  const label = labelOf(node)
  const reason = findReason(node, failures)
  const name = reason ? html`<a href="#${anchorOf(reason, failures)}">${label}</a>` : label
  const pauses = timeline.pauses.map(
    (pause) =>
      html`<i class="pause" style="${placed(pause)}" title="a pause of ${durationText(pause.seconds)}"></i>`,
  )
  return html`
<tr class="${statusOf(node)}" style="--depth: ${depth}"><th scope="row" title="${node.path}">${name}</th>
${cellsOf(node).map((cell) => html`<td>${cell}</td>`)}
<td class="axis">${span && html`<i class="bar" style="${placed(span)}" title="from ${node.started_at}"></i>`}${pauses}
${(node.children ?? []).map((child) => rowsOf(child, depth + 1, timeline, failures))}`
}

/** The node's own error. One that failed without one, or hides some, leads to the last below it. */
function findReason(row: TraceTree, failures: Failure[]) {
  const own = failures.find(({ node }) => node.path === row.path)
  if (own || (!row.omitted && ['ok', 'running'].includes(statusOf(row)))) return own
  return failures.findLast(({ node }) => isWithin(node.path, row.path))
}

/** A cause that has a section of its own is only named, with its round. */
function chainOf(link: Link, owner: Failure, failures: Failure[]): Html {
  const { reason, explanation } = link.unhandled
  const facts = [
    ['Not handled here', `${reason}: ${explanation}`],
    ...link.attempts.map((attempt) => ['Tried', attempt]),
    ...link.evidence.map((each) => ['Evidence', evidenceOf(each)]),
    ...link.options.map((option) => ['Option', option]),
    ...(link.recommendation ? [['Recommendation', link.recommendation]] : []),
  ]
  const below = failures.filter(
    (each) => each !== owner && isWithin(each.node.path, owner.node.path),
  )
  const causes = link.causes.map((cause) => {
    const listed = findFailure(below, cause)
    if (!listed) return chainOf(cause, owner, failures)
    return html`<p class="link"><code>${cause.code}</code> <a href="#${anchorOf(listed, failures)}">${listed.place}</a></p>`
  })
  return html`<div class="link"><p><code>${link.code}</code> <span class="quiet">${link.level}: ${link.actor}</span></p>
<pre>${link.detail}</pre>
<dl>${facts.map(([name, text]) => html`<dt>${name}<dd>${text}`)}</dl>
${causes}</div>`
}

/** Only Concorde's own logs and patches are links, because a worker may have named any other file. */
function evidenceOf({ kind, ref, detail }: Evidence): Html {
  const isRecord =
    isAbsolute(ref) && /\/\.concorde\/.*\.(?:log|patch|jsonl?)$/.test(ref) && isFile(ref)
  return html`${kind}: ${isRecord ? html`<a href="${pathToFileURL(ref).href}">${ref}</a>` : ref} ${detail}`
}

function placed({ left, width }: Span): string {
  return `left: ${left.toFixed(2)}%; width: ${width.toFixed(2)}%`
}

function anchorOf(failure: Failure, failures: Failure[]): string {
  return `error-${failures.indexOf(failure) + 1}`
}
