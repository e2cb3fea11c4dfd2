import type { Stray } from '../../reading/malformed-headings.ts'
import { error, type Problem, type Rule } from '../model/rule.ts'
import type { Inspection } from '../model/spec-index.ts'
import { brokenContracts, isContractFence } from '../readings/contracts.ts'
import { flawProblem, strayProblem } from '../readings/markdown-problems.ts'
import { outlines } from '../readings/outline.ts'
import { requirementFaults } from '../readings/statements.ts'
import { scenarioFaults } from '../readings/steps.ts'

export const PROMISE_RULES: Rule[] = [
  error(
    'CHK.requirement.statement',
    "A requirement's heading, statement or section is malformed, or an unclosed fence, an unclosed comment or too deep a nesting could hide one.",
    (inspection) => [...malformed(inspection, 'requirement'), ...hiddenText(inspection, 'other')],
  ),
  error(
    'CHK.scenario.steps',
    "A scenario's heading is malformed, or its steps lack a keyword, a WHEN or a THEN, or are out of order.",
    (inspection) => malformed(inspection, 'scenario'),
  ),
  error(
    'CHK.contract.fence',
    "A contract's fence, fields or schema is malformed, or its example does not satisfy its schema.",
    async (inspection) => [
      ...hiddenText(inspection, 'contract'),
      ...(await brokenContracts(inspection)),
    ],
  ),
]

const FAULTS_OF = { requirement: requirementFaults, scenario: scenarioFaults }

function* malformed(inspection: Inspection, kind: Stray['kind']): Generator<Problem> {
  for (const [path, outline] of inspection.shared(outlines)) {
    for (const stray of outline.strays) if (stray.kind === kind) yield strayProblem(path, stray)
    for (const section of outline.sections) {
      if (section.promise.kind !== kind) continue
      for (const { line, ...fault } of FAULTS_OF[kind](section, outline)) {
        yield { location: { path, line }, ...fault, subject: section.promise.id }
      }
    }
  }
}

function* hiddenText(inspection: Inspection, cause: 'contract' | 'other'): Generator<Problem> {
  for (const [path, { flaws }] of inspection.shared(outlines)) {
    for (const flaw of flaws) {
      if (isContractFence(flaw.block) === (cause === 'contract')) yield flawProblem(path, flaw)
    }
  }
}
