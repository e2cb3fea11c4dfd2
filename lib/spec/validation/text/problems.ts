/** The rules that one reading can be held to without the others. The index keeps what they find. */

import type { MalformedHeading } from '../../reading/malformed-headings.ts'
import { type Block, isText, type Markdown } from '../../reading/markdown.ts'
import type { Reading } from '../../reading/reading.ts'
import { parseCommentMark } from '../../tests/code/comment.ts'
import { malformedHeadingProblem, markdownProblem } from './markdown-problems.ts'
import { isContractFence, type Outline, outlineOf } from './outline.ts'
import { passagesOf } from './passages.ts'
import type { Problem } from './problem.ts'
import { findRequirementFaults } from './statements.ts'
import { findScenarioFaults } from './steps.ts'
import { findStyleProblems, STYLE_CHECKS } from './style.ts'
import type { Terms } from './unlinked-terms.ts'

/** The problems of each rule that has any, by its id. */
export type ProblemsByRule = Record<string, Problem[]>

const FAULTS_OF = { requirement: findRequirementFaults, scenario: findScenarioFaults }
const HTML_COMMENT = /<!--[\s\S]*?(?:-->|$)/g
const DECORATOR = /@(?:\w+\.)*verifies\s*\(/

/** `isDefined` tells whether some Spec defines an id. Few readings make it necessary to ask. */
export function findTextProblems(
  reading: Reading,
  terms: Terms | undefined,
  isDefined: (id: string) => boolean,
): ProblemsByRule {
  const outline = outlineOf(reading, isDefined)
  const passages = passagesOf(outline)
  const found: [string, Problem[]][] = [
    [
      'CHK.requirement.statement',
      [...findMalformedPromises(outline, 'requirement'), ...findMarkdownProblems(outline, false)],
    ],
    ['CHK.scenario.steps', findMalformedPromises(outline, 'scenario')],
    ['CHK.contract.fence', findMarkdownProblems(outline, true)],
    ['CHK.evidence.no-spec-coverage', findDeclarations(reading)],
    ['CHK.term.unlinked', terms?.findUnlinked(reading, passages) ?? []],
    ...STYLE_CHECKS.map(([id, check]): [string, Problem[]] => [
      id,
      findStyleProblems(passages, check),
    ]),
  ]
  return Object.fromEntries(found.filter(([, problems]) => problems.length > 0))
}

function findMalformedPromises(outline: Outline, kind: MalformedHeading['kind']): Problem[] {
  const { path } = outline.reading
  const problems = outline.malformedHeadings
    .filter((malformed) => malformed.kind === kind)
    .map((malformed) => malformedHeadingProblem(path, malformed))
  for (const section of outline.sections) {
    if (section.promise.kind !== kind) continue
    for (const { line, ...fault } of FAULTS_OF[kind](section, outline)) {
      problems.push({ location: { path, line }, ...fault, subject: section.promise.id })
    }
  }
  return problems
}

function findMarkdownProblems({ reading, markdownErrors }: Outline, ofContracts: boolean) {
  return markdownErrors
    .filter(({ block }) => isContractFence(block) === ofContracts)
    .map((markdownError) => markdownProblem(reading.path, markdownError))
}

function findDeclarations({ path, text, markdown }: Reading): Problem[] {
  if (!/verifies/i.test(text)) return []
  return markdown.blocks
    .filter(({ kind, content }) => kind !== 'fence' && /verifies/i.test(content))
    .flatMap((block) =>
      shownText(markdown, block)
        .split('\n')
        .flatMap((shown, offset) => {
          const line = block.line + offset
          if (!DECORATOR.test(shown) && !parseCommentMark(shown, line)?.ids.length) return []
          return {
            location: { path, line },
            detail: 'a test declares what it verifies, and a Spec cannot declare it for the test',
            remedy:
              'Move the declaration above its test. To show it as an example, fence it with ```.',
          }
        }),
    )
}

function shownText(markdown: Markdown, block: Block): string {
  const { kind, level, content } = block
  if (kind === 'html') return content.replace(HTML_COMMENT, (text) => text.replace(/.+/g, ''))
  if (!isText(block)) return content
  // To Markdown, the comment "# verifies: …" is a heading.
  return (level === 1 ? '# ' : '') + markdown.inline(block).prose
}
