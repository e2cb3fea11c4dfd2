import { type Link, Refusal } from './refusal.ts'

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

/** The short form, as the Spec tools print it: each refusal, with its remedy and causes below. */
export function refusalText(refusal: Refusal): string {
  const causes = (refusal.fields.causes ?? []).filter((cause) => cause instanceof Refusal)
  const below = [refusal.fields.remedy, ...causes.map(refusalText)]
  return `${refusal.locatedDetail} (${refusal.code})\n${indent(below.join('\n'))}`
}

export function indent(text: string): string {
  return text.replace(/^(?=.)/gm, '  ')
}
