import type { Link } from './errors.ts'

/** An error chain as a Markdown list, each cause indented under the link that received it. */
export function chainText(link: Link): string {
  const body = [
    link.detail,
    `Not handled here (${link.unhandled.reason}): ${link.unhandled.explanation}`,
    ...link.attempts.map((attempt) => `Tried: ${attempt}`),
    ...link.evidence.map(
      ({ kind, ref, detail }) => `Evidence (${kind}): ${[ref, detail].filter(Boolean).join(': ')}`,
    ),
    ...(link.options.length > 0 ? [`Options: ${link.options.join('; ')}`] : []),
    ...(link.recommendation ? [`Recommendation: ${link.recommendation}`] : []),
    ...(link.causes.length > 0 ? ['Caused by:', ...link.causes.map(chainText)] : []),
  ]
  return `- **${link.level}** ${link.actor}: \`${link.code}\`\n${indent(body.join('\n'))}`
}

export function indent(text: string): string {
  return text.replace(/^(?=.)/gm, '  ')
}
