import { splitSentences } from '../../reading/sentences.ts'
import type { Outline, Section } from './outline.ts'
import type { Problem } from './problem.ts'
import { excerpt } from './wording.ts'

/** A problem within a section, whose file and subject are known. */
export type SectionFault = Pick<Problem, 'detail' | 'remedy'> & { line: number }

const SHALL = /\bSHALL\b/g
const REQUIREMENT_ID = /^[*_]*req\.[a-z0-9]/

export function* findRequirementFaults(
  section: Section,
  outline: Pick<Outline, 'reading'>,
): Generator<SectionFault> {
  const { promise, blocks, deeper } = section
  yield* findStatementFaults(section, outline)
  if (deeper) {
    yield {
      line: deeper.line,
      detail: `a requirement holds no deeper heading, but ${promise.id} holds ${excerpt(deeper.content)}`,
      remedy: `Begin this heading with ${'#'.repeat(promise.block.level)}, or make it a paragraph.`,
    }
  }
  for (const block of blocks) {
    if (block.item?.first !== block || !REQUIREMENT_ID.test(block.content)) continue
    yield {
      line: block.line,
      detail: `no list item in a requirement starts with a "req." id, but this is ${excerpt(block.content)}`,
      remedy:
        'Give a new requirement a heading of its own. To mention one, link it: [words](#req.id).',
    }
  }
}

function* findStatementFaults(
  section: Section,
  { reading }: Pick<Outline, 'reading'>,
): Generator<SectionFault> {
  const { promise, statement, deeper, mayBeIncomplete } = section
  if (!statement) {
    if (deeper || mayBeIncomplete) return
    yield {
      line: promise.block.line,
      detail: `a requirement opens with a paragraph that states it, but ${promise.id} has none`,
      remedy:
        'Under the heading, outside any list, write one sentence: "<Module> SHALL <do what>."',
    }
    return
  }
  const { line } = statement
  const { prose } = reading.markdown.inline(statement)
  const obligations = prose.match(SHALL)?.length ?? 0
  const [, second] = splitSentences(prose)
  if (obligations !== 1) {
    yield {
      line,
      detail: `a statement has exactly one SHALL or SHALL NOT, but ${excerpt(prose)} has ${obligations || 'none'}`,
      remedy:
        obligations === 0
          ? 'Write SHALL in capitals, outside a code span, in the first paragraph: "<Module> SHALL <do what>."'
          : 'Keep one SHALL here, and give each other one a requirement of its own.',
    }
  } else if (second) {
    yield {
      line,
      detail: `a statement is one sentence, but a second begins at ${excerpt(second.text)}`,
      remedy:
        'Keep the sentence with SHALL as the first paragraph, and put the rest after a blank line.',
    }
  }
}
