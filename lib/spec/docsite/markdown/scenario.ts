/** How a scenario's status and tests are shown, wherever it is listed. */
import { type Content, type Html, html } from '../html/html.ts'
import { fileLink } from '../site/links.ts'
import type { Publication } from '../site/publication.ts'
import { type Scenario, STATUSES, type Status } from '../site/scenarios.ts'

export function statusTag(status: Status, text: string = status): Html {
  return html`<span class="tag ${statusClass(status)}" title="${STATUSES[status]}">${text}</span>`
}

export function statusClass(status: Status): string {
  return status.replaceAll(' ', '-')
}

export function scenarioEvidence(site: Publication, { tests, result, hasCode }: Scenario): Content {
  const lines = [
    ...tests.map(
      ({ path, line, name, skipped }) =>
        html`${fileLink(site, path, line)} ${name}${skipped ? ' (always skipped)' : ''}`,
    ),
    ...(hasCode ? [] : ['Its Module has no code yet.']),
    ...(result?.stale
      ? [`Last result, on other files: ${result.status}, ${formatTime(result.at)}`]
      : []),
  ]
  return lines.map((line) => html`<p class="note">${line}</p>`)
}

export function formatTime(time: string): string {
  return time.replace(/T(\d\d:\d\d).*/, ' $1 UTC')
}
