/** Judges a piece of Markdown by the validator's rules before it is put into a document. */
import { findMalformedHeadings } from '../reading/malformed-headings.ts'
import { Reading } from '../reading/reading.ts'
import { findMarkdownErrors } from '../reading/syntax-errors.ts'
import { sectionOf } from '../validation/text/outline.ts'
import { findRequirementFaults } from '../validation/text/statements.ts'
import { findScenarioFaults } from '../validation/text/steps.ts'
import { type Draft, formatPromise } from './draft.ts'
import { ID_PREFIXES } from './ids.ts'

interface Fault {
  detail: string
  remedy: string
}

const FAULTS_OF = { requirement: findRequirementFaults, scenario: findScenarioFaults }

const SPEC_FRAGMENT = /^(?:req|scenario|contract|realization|concept)\./i
const DECLARATION = /^\s*(?:\/\/+|\\?#+|\\?--+)\s*verifies\s*:|@(?:\w+\.)*verifies\s*\(/im

/** The first reason why the validator would reject this promise. */
export function findDraftFault(draft: Draft): Fault | undefined {
  const id = `${ID_PREFIXES[draft.kind]}.new`
  const reading = new Reading('', formatPromise(id, draft))
  const [promise] = reading.promises
  if (!promise || hasSpecSyntax(reading, 1)) {
    return {
      detail: 'the text has an open fence or comment, or words that a Spec reads as its own syntax',
      remedy: 'Close the fence or comment, and put ids and "verifies" in a code span.',
    }
  }
  const [fault] = FAULTS_OF[draft.kind](sectionOf(promise, reading, new Set()), { reading })
  return fault && { ...fault, detail: fault.detail.replace(id, 'this one') }
}

/** Whether a Spec can hold this Markdown as it is, and read nothing into it. */
export function isHarmless(markdown: string): boolean {
  return !hasSpecSyntax(new Reading('', `\n${markdown}`), 0)
}

function hasSpecSyntax(reading: Reading, expectedPromises: number): boolean {
  const { markdown, promises, anchors, links } = reading
  return (
    promises.length !== expectedPromises ||
    anchors.length > 0 ||
    links.some(({ fragment }) => SPEC_FRAGMENT.test(fragment)) ||
    findMarkdownErrors(markdown).length > 0 ||
    findMalformedHeadings(markdown, promises).length > 0 ||
    markdown.blocks.some(
      (block) =>
        block.kind !== 'fence' &&
        block.content.includes('erifies') &&
        DECLARATION.test(markdown.inline(block).prose),
    )
  )
}
