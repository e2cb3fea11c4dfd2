import { firstFrom } from '../../../base/collections.ts'
import { isText, type ListItem, type Markdown } from '../../reading/markdown.ts'
import type { Outline, Section } from './outline.ts'
import type { SectionFault } from './statements.ts'
import { excerpt } from './wording.ts'

const KEYWORD = /^\s*(GIVEN|WHEN|THEN|AND|BUT)(?![\p{L}\d_-])/iu
/** Nearly every step starts like this, and the pattern above is slow to compile. */
const PLAIN_KEYWORD = /^(GIVEN|WHEN|THEN|AND|BUT) /
const PHASES = ['GIVEN', 'WHEN', 'THEN']

interface Step {
  line: number
  text: string
  /** Empty where it has none. */
  keyword: string
}

export function* findScenarioFaults(
  section: Section,
  { reading }: Pick<Outline, 'reading'>,
): Generator<SectionFault> {
  const { markdown } = reading
  const steps = itemsIn(section, markdown).map((item) => stepOf(item, markdown))
  const unmarked = steps.filter(({ keyword }) => keyword === '')
  for (const { line, text } of unmarked) {
    yield {
      line,
      detail: `a step starts with GIVEN, WHEN, THEN, AND or BUT, but this is ${excerpt(text)}`,
      remedy: 'Start it with one of these words, or make it a paragraph after the list.',
    }
  }
  // Until each step has its keyword, their order is unknown.
  const fault = unmarked.length === 0 && (outOfOrder(steps) ?? missingPhase(section, steps))
  if (fault) yield fault
}

function outOfOrder(steps: Step[]): SectionFault | undefined {
  const [first] = steps
  if (first && first.keyword !== 'GIVEN' && first.keyword !== 'WHEN') {
    return {
      line: first.line,
      detail: `a scenario opens with GIVEN or WHEN, but this one opens with ${first.keyword}`,
      remedy: 'Begin with "- GIVEN <the state>" or "- WHEN <the event>".',
    }
  }
  let reached = 0
  for (const { keyword, line } of steps) {
    const phase = PHASES.indexOf(keyword)
    if (phase >= 0 && phase < reached) {
      return {
        line,
        detail: `steps run in the order GIVEN, WHEN, THEN, but this ${keyword} follows a ${PHASES[reached]}`,
        remedy: `Move it above the first ${PHASES[reached]}, or begin another scenario here.`,
      }
    }
    reached = Math.max(reached, phase)
  }
  return undefined
}

function missingPhase(
  { promise, mayBeIncomplete }: Section,
  steps: Step[],
): SectionFault | undefined {
  const missing = ['WHEN', 'THEN'].filter(
    (phase) => !steps.some(({ keyword }) => keyword === phase),
  )
  if (missing.length === 0 || mayBeIncomplete) return undefined
  const found = steps.length === 0 ? 'no list of steps' : `no ${missing.join(' and no ')}`
  return {
    line: promise.block.line,
    detail: `a scenario has a WHEN and a THEN, but ${promise.id} has ${found}`,
    remedy: `Add ${missing.map((phase) => `"- ${phase} …"`).join(' and ')} to the list under its heading.`,
  }
}

const itemLines = new WeakMap<Markdown, number[]>()

/** By lines and not through the blocks, since an empty item has no block. */
function itemsIn({ promise, blocks }: Section, markdown: Markdown): ListItem[] {
  const lines = itemLines.get(markdown) ?? markdown.items.map(({ line }) => line)
  itemLines.set(markdown, lines)
  const { endLine } = blocks.at(-1) ?? promise.block
  return markdown.items.slice(firstFrom(lines, promise.block.endLine), firstFrom(lines, endLine))
}

function stepOf({ line, first }: ListItem, markdown: Markdown): Step {
  const text = first && isText(first) ? markdown.inline(first).prose : ''
  return {
    line,
    text,
    keyword: (PLAIN_KEYWORD.exec(text) ?? KEYWORD.exec(text))?.[1]?.toUpperCase() ?? '',
  }
}
