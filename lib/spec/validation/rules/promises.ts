import { error, type Rule } from '../model/rule.ts'
import { findBrokenContracts } from '../readings/contracts.ts'

export const PROMISE_RULES: Rule[] = [
  error(
    'CHK.requirement.statement',
    "A requirement's heading, statement or section is malformed, or an unclosed fence, an unclosed comment or too much nesting could hide a requirement.",
  ),
  error(
    'CHK.scenario.steps',
    "A scenario's heading is malformed, or its steps lack a keyword, a WHEN or a THEN, or are out of order.",
  ),
  error(
    'CHK.contract.fence',
    "A contract's fence, fields or schema is malformed, or its example does not satisfy its schema.",
    { checkModule: findBrokenContracts },
  ),
]
