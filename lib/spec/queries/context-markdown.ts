import type { ContextSize, ContextSource, ModuleContext } from '#schemas/context'
import { prettyJson } from '../../base/json/json.ts'
import { count, fenceFor } from '../../base/text/text.ts'
import { oneLine } from '../../cli/text/layout.ts'

export interface SourceText {
  source: ContextSource
  text: string
}

const LANGUAGE_OF_ROLE = { reading: 'markdown', metadata: 'json' }

/** A rule of thumb for English prose. Each model counts in its own way. */
const BYTES_PER_TOKEN = 4

/** A context as one text that states its own size. */
export function contextMarkdown(
  module: string,
  texts: SourceText[],
  terms: ModuleContext['terms'],
): { markdown: string; size: ContextSize } {
  const glossary = fenced('json', prettyJson(terms.map(({ entry }) => entry)))
  const sections = [...texts.map(fileSection), ...(terms.length > 0 ? ['## Terms', glossary] : [])]
  const contents = `${count(texts.length, 'file')} and ${count(terms.length, 'term')}`
  const textStating = ({ bytes, estimated_tokens }: ContextSize) => {
    const summary = `${contents} in ${bytes} bytes, about ${estimated_tokens} tokens.`
    const guide = 'Each file stands whole in one fenced block below its path.'
    return `${[`# Context of ${oneLine(module)}`, `${summary}\n${guide}`, ...sections].join('\n\n')}\n`
  }
  // The stated size includes its own digits, so it is recomputed until it stops growing.
  for (let bytes = 0; ; ) {
    const size = { bytes, estimated_tokens: Math.ceil(bytes / BYTES_PER_TOKEN) }
    const markdown = textStating(size)
    bytes = Buffer.byteLength(markdown)
    if (bytes === size.bytes) return { markdown, size }
  }
}

function fileSection({ source: { path, owner, role, reasons }, text }: SourceText): string {
  const selectedBy = reasons.map(({ relation, id }) => `${relation} ${id}`).join(', ')
  return [
    `## ${oneLine(path)}`,
    oneLine(`A ${role} file of ${owner}. Selected by: ${selectedBy}.`),
    fenced(LANGUAGE_OF_ROLE[role], text),
  ].join('\n\n')
}

function fenced(language: string, text: string): string {
  const fence = fenceFor(text)
  return `${fence}${language}\n${text}${text.endsWith('\n') ? '' : '\n'}${fence}`
}
