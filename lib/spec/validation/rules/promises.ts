import type { MalformedHeading } from '../../reading/malformed-headings.ts'
import { error, type Problem, type Rule } from '../model/rule.ts'
import type { SpecIndex } from '../model/spec-index.ts'
import { findBrokenContracts, isContractFence } from '../readings/contracts.ts'
import { malformedHeadingProblem, markdownProblem } from '../readings/markdown-problems.ts'
import { outlines } from '../readings/outline.ts'
import { findRequirementFaults } from '../readings/statements.ts'
import { findScenarioFaults } from '../readings/steps.ts'

export const PROMISE_RULES: Rule[] = [
  error(
    'CHK.requirement.statement',
    "A requirement's heading, statement or section is malformed, or an unclosed fence, an unclosed comment or too much nesting could hide a requirement.",
    (specIndex) => [
      ...findMalformedPromises(specIndex, 'requirement'),
      ...findMarkdownProblems(specIndex, 'other'),
    ],
  ),
  error(
    'CHK.scenario.steps',
    "A scenario's heading is malformed, or its steps lack a keyword, a WHEN or a THEN, or are out of order.",
    (specIndex) => findMalformedPromises(specIndex, 'scenario'),
  ),
  error(
    'CHK.contract.fence',
    "A contract's fence, fields or schema is malformed, or its example does not satisfy its schema.",
    async (specIndex) => [
      ...findMarkdownProblems(specIndex, 'contract'),
      ...(await findBrokenContracts(specIndex)),
    ],
  ),
]

const FAULTS_OF = { requirement: findRequirementFaults, scenario: findScenarioFaults }

function* findMalformedPromises(
  specIndex: SpecIndex,
  kind: MalformedHeading['kind'],
): Generator<Problem> {
  for (const [path, outline] of specIndex.cached(outlines)) {
    for (const malformed of outline.malformedHeadings)
      if (malformed.kind === kind) yield malformedHeadingProblem(path, malformed)
    for (const section of outline.sections) {
      if (section.promise.kind !== kind) continue
      for (const { line, ...fault } of FAULTS_OF[kind](section, outline)) {
        yield { location: { path, line }, ...fault, subject: section.promise.id }
      }
    }
  }
}

function* findMarkdownProblems(
  specIndex: SpecIndex,
  cause: 'contract' | 'other',
): Generator<Problem> {
  for (const [path, { markdownErrors }] of specIndex.cached(outlines)) {
    for (const markdownError of markdownErrors) {
      if (isContractFence(markdownError.block) === (cause === 'contract'))
        yield markdownProblem(path, markdownError)
    }
  }
}
