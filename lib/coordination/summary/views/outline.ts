/** The order and the wording of the summary, for both Markdown and HTML. */
import type { ReviewedModule, SummaryQuestion, TaskSummary } from '#schemas/task-summary'
import { count } from '../../../base/text/text.ts'
import { amountText, costText, durationText } from '../../../kernel/traces/words.ts'
import { listAttention } from '../attention/attention.ts'
import { VERDICT_WORDS } from '../words/headline.ts'
import {
  type Chapter,
  code,
  codeList,
  type Item,
  type Outline,
  phrase,
  type Section,
} from '../words/phrase.ts'
import { describeSource, labelFor, outlineEvidence } from './evidence.ts'

const VERDICT_TONES = { accepted: 'good', changes_required: 'bad', incomplete: 'doubtful' } as const

export function outlineSummary(summary: TaskSummary): Outline {
  const { task, state, closed, goal, modules, branch, headline } = summary
  const chapters: Chapter[] = [
    { heading: 'Look at this first', kind: 'attention', sections: [outlineAttention(summary)] },
    { heading: 'Goal', sections: [{ quote: goal }] },
    { heading: 'What Concorde saw', kind: 'evidence', sections: outlineEvidence(summary.evidence) },
    { heading: 'What the workers say', kind: 'claims', sections: outlineClaims(summary) },
    { heading: 'Decisions', sections: outlineDecisions(summary) },
    { heading: 'Cost and time', sections: [outlineUsage(summary)] },
  ]
  return {
    title: `Task ${task}: ${closed?.outcome ?? state}`,
    lead: [[headline], phrase`Branch ${code(branch)}, for ${codeList(modules)}.`],
    chapters: chapters.filter(({ sections }) => sections.length > 0),
  }
}

function outlineAttention(summary: TaskSummary): Section {
  const items = listAttention(summary).map(({ level, text }): Item => {
    const isProblem = level === 'problem'
    return {
      label: { text: isProblem ? 'Problem' : 'Note', tone: isProblem ? 'bad' : 'doubtful' },
      text,
    }
  })
  return items.length > 0 ? { items, isWhole: true } : { note: ['Nothing stands out.'] }
}

function outlineClaims({ claims: { work, review } }: TaskSummary): Section[] {
  const accounts = work.toReversed().map(({ name, status, summary }) => ({
    text: phrase`${code(name)}${status !== 'ok' && `, in a run that ended as ${status}`}`,
    quote: summary,
  }))
  return [
    { note: ['These are the words of AI workers. Concorde has not verified them.'] },
    review
      ? { heading: 'Code review', items: review.modules.map(outlineModuleReview) }
      : { heading: 'Code review', note: ['None has run.'] },
    ...withItems('Open findings', review?.modules.flatMap(outlineFindings)),
    ...withItems(accounts.length > 1 ? 'The work, latest first' : 'The work', accounts),
  ]
}

function outlineModuleReview({ module, source, outcome, summary, resolved }: ReviewedModule): Item {
  return {
    label: labelFor(VERDICT_WORDS[outcome], VERDICT_TONES[outcome], source.freshness),
    text: phrase`${code(module)}. ${describeSource(source)}`,
    quote: summary,
    details: resolved.map(({ issue, reason }) => ({
      text: phrase`Finds ${code(issue)} resolved: ${reason}`,
    })),
  }
}

function outlineFindings({ findings }: ReviewedModule): Item[] {
  return findings.map(({ title, severity, tier, locations, problem, issue }) => {
    const place = locations.length > 0 ? codeList(locations, 3) : 'from an earlier review'
    const isSuggestion = tier === 'suggestion'
    return {
      label: {
        text: isSuggestion ? 'suggestion' : (severity ?? 'open'),
        tone: isSuggestion ? undefined : 'bad',
      },
      text: phrase`${title} (${place}${issue && phrase`; Issue ${code(issue)}`})`,
      quote: problem ?? undefined,
    }
  })
}

function outlineDecisions({ accepted, questions, issues, closed }: TaskSummary): Section[] {
  const exceptions = accepted.map(({ id, about, reason, at }) => ({
    text: phrase`${code(id)}${about.length > 0 && phrase` (${codeList(about)})`}, on ${at.slice(0, 10)}`,
    quote: reason,
  }))
  const resolved = issues.map(({ id, title, status }) => ({
    label: { text: status ?? 'not found' },
    text: phrase`${code(id)}${title && ': '}${title}`,
  }))
  const note = closed?.outcome !== 'merged' && closed?.note
  return [
    ...withItems('Exceptions that a person accepted', exceptions),
    ...withItems('Questions and answers', questions.map(outlineQuestion)),
    ...withItems('Issues that the task resolves', resolved),
    ...(note ? [{ heading: 'Why the task ended', quote: note }] : []),
  ]
}

function outlineQuestion({ from, text, options, answer }: SummaryQuestion): Item {
  return {
    text: [from === 'worker' ? 'A worker asked:' : "The task's session reported:"],
    quote: [text, ...options.map((option) => `- ${option}`)].join('\n'),
    details: [
      answer === null
        ? { text: ['No answer is recorded.'] }
        : { text: ['The answer:'], quote: answer },
    ],
  }
}

function outlineUsage({ evidence: { usage, runs }, closed }: TaskSummary): Section {
  const { cost_usd, tokens_in, tokens_out, run_seconds, open_seconds } = usage
  const cost =
    cost_usd === null ? 'No agent reported a cost' : `The agents reported ${costText(cost_usd)}`
  const tokens =
    tokens_in !== null &&
    ` (${amountText(tokens_in)} tokens in, ${amountText(tokens_out ?? 0)} out)`
  const items = runs.map(({ name, status, error, seconds, cost_usd }): Item => {
    const figures = [
      status,
      error,
      seconds !== null && durationText(seconds),
      cost_usd !== null && costText(cost_usd),
    ]
    return { text: phrase`${code(name)}: ${figures.filter(Boolean).join(', ')}` }
  })
  return {
    note: phrase`${cost}${tokens}. ${count(runs.length, 'run')} took ${durationText(run_seconds)}, and the task ${closed ? 'was' : 'has been'} open for ${durationText(open_seconds)}.`,
    items,
  }
}

function withItems(heading: string, items: Item[] = []): Section[] {
  return items.length > 0 ? [{ heading, items }] : []
}
