import { groupBy } from '../../../base/collections.ts'
import { count } from '../../../base/text/text.ts'
import { type Content, facts, heading, html, joined } from '../html/html.ts'
import { formatTime, scenarioEvidence, statusClass, statusTag } from '../markdown/scenario.ts'
import { nodeLink } from '../site/links.ts'
import type { Publication } from '../site/publication.ts'
import { SCENARIOS_PAGE } from '../site/routes.ts'
import { type Scenario, STATUSES, type Status } from '../site/scenarios.ts'
import type { Page } from './page.ts'

/** Every scenario of the project with its status. The filter is made of radio buttons, so it needs no script. */
export function renderScenariosPage(site: Publication): Page {
  const scenarios = [...site.scenarios.values()]
  const sections = [...site.scenariosByModule].map(
    ([module, members]) => html`<section class="scenarios">
<h2>${nodeLink(site, module)}</h2>
<ul class="rows">${members.map((scenario) => scenarioRow(site, scenario))}</ul></section>\n`,
  )
  const body = html`${heading(1, 'scenarios', 'Scenarios')}
<p>${summarize(scenarios)}</p>
${scenarios.length > 0 && statusFilter(scenarios)}${sections}`
  return { path: SCENARIOS_PAGE, title: 'Scenarios', body }
}

export function statusCounts(scenarios: Scenario[]): Content {
  const tags = countByStatus(scenarios).map(([status, amount]) =>
    statusTag(status, `${amount} ${status}`),
  )
  return joined(tags, ' ')
}

function summarize(scenarios: Scenario[]): Content {
  if (scenarios.length === 0) {
    return html`The Specs have no scenario yet. Add one with <code>concorde promise add</code>.`
  }
  const proved = scenarios.filter(({ status }) => status === 'proved').length
  const times = scenarios.flatMap(({ result }) => (result && !result.stale ? result.at : []))
  const latest = times.sort().at(-1)
  const lacksResults = scenarios.some(({ status }) => status === 'stale' || status === 'not run')
  return [
    html`<strong>${proved} of ${count(scenarios.length, 'scenario')} proved.</strong>`,
    latest && html` <code>concorde prove</code> last ran on these files on ${formatTime(latest)}.`,
    lacksResults &&
      html` The site runs no tests. For current results, run <code>concorde prove</code> and build the site again.`,
  ]
}

function statusFilter(scenarios: Scenario[]): Content {
  const choice = (value: string, label: Content) =>
    html`<label><input type="radio" name="status" value="${value}" ${value === 'all' && 'checked'}>${label}</label>`
  const choices = countByStatus(scenarios).map(([status, amount]): [Content, Content] => [
    choice(statusClass(status), statusTag(status, `${amount} ${status}`)),
    STATUSES[status],
  ])
  return facts([[choice('all', 'Show all'), ' '], ...choices], 'summary filter')
}

function scenarioRow(site: Publication, scenario: Scenario): Content {
  const { id, status } = scenario
  return html`<li class="is-${statusClass(status)}">${nodeLink(site, id)}${statusTag(status)}<p class="id">${id}</p>${scenarioEvidence(site, scenario)}</li>\n`
}

function countByStatus(scenarios: Scenario[]): [Status, number][] {
  const groups = groupBy(scenarios, ({ status }) => status)
  return (Object.keys(STATUSES) as Status[])
    .map((status): [Status, number] => [status, groups.get(status)?.length ?? 0])
    .filter(([, amount]) => amount > 0)
}
