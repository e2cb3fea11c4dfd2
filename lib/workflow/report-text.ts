import type { WorkflowReport } from '#schemas/workflow-report'
import { chainText } from '../base/errors/text.ts'
import { linesOf, oneLine } from '../cli/text/layout.ts'

/** The report as Markdown, which also reads well in a terminal. */
export function reportText(report: WorkflowReport): string {
  const { workflow, workspace, status, summary, steps, decision_points, decisions } = report
  const isOpen = ({ id, step }: { id: string; step: string }) =>
    decision_points.some((point) => point.id === id && point.step === step)
  const sections = {
    Steps: steps.map((step) => item(`${step.key}: ${step.status}`, step.summary)),
    [report.pending.length > 0 ? 'To answer' : 'To review']: decision_points.map((point) =>
      item(
        `${point.id} (${point.step}): ${point.question}`,
        ...point.options.map((option) => `Option: ${option}`),
        `${point.kind === 'decision' ? 'Chosen for now' : 'Recommended'}: ${point.recommendation}`,
      ),
    ),
    Decided: decisions
      .filter((decision) => !isOpen(decision))
      .map((each) => item(`${each.id}: ${each.question}`, `${each.decided_by}: ${each.decision}`)),
    'Where the code differs from what is meant': report.deviations.map((each) =>
      item(each.subject, `Meant: ${each.intended}`, `Seen: ${each.observed}`),
    ),
    Notes: report.notes.map(({ kind, text }) => item(`${kind}: ${text}`)),
    Problems: report.problems.map(({ error }) => chainText(error)),
  }
  const filled = Object.entries(sections).filter(([, items]) => items.length > 0)
  return `${[
    `# Workflow ${workflow} in ${workspace}: ${status}`,
    plain(summary),
    ...filled.map(([heading, items]) => `## ${heading}\n\n${items.join('\n')}`),
  ].join('\n\n')}\n`
}

function item(first: string, ...below: (string | null)[]): string {
  return [`- ${plain(first)}`, ...below.flatMap((text) => (text ? `  - ${plain(text)}` : []))].join(
    '\n',
  )
}

/** Keeps a worker's text on one line, and stops it from opening an HTML tag. */
function plain(text: string): string {
  return oneLine(linesOf(text).join(' ')).replaceAll('<', '\\<')
}
