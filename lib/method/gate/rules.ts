import type { Finding } from '#schemas/envelope'
import type { GateFinding } from '#schemas/gate'

/** The gate's own rules, with when each fails. It also reports those of validation, drift and check. */
export const GATE_RULES = {
  'gate.outside-modules':
    "The branch came from a task, and changes a Module that is not the task's.",
  'gate.accepted-exception': 'Never. It shows an exception that was accepted at a delivery.',
  'gate.wider-grant': 'A Module may write files that it could not write before.',
  'gate.rule-loosened': 'A ban, an interface or the "only" of a "uses" allows more than before.',
  'gate.owner-removed': 'A file had a Module, and now has none.',
  'gate.promise-removed': 'A requirement, scenario or contract is removed.',
  'gate.promise-changed': 'A requirement, scenario or contract says something else.',
  'gate.proof-lost': "A scenario's test is deleted, skipped or weakened.",
  'gate.scenario-failed': "A scenario's test fails.",
  'gate.check-loosened': 'A check is removed or altered.',
  'gate.baseline-grown': 'The drift baseline accepts more than before.',
  'gate.concorde-removed': "The change removes the project's Specs, or a part of Concorde.",
  'gate.stale-specs': 'Never. It shows that the Specs lag behind new, moved or deleted files.',
  'gate.unjudged': 'The gate could not judge some of the change.',
}

export function gateFinding(
  rule: keyof typeof GATE_RULES,
  { severity = 'error', ...fields }: Omit<GateFinding, 'rule' | 'severity'> & Partial<GateFinding>,
): GateFinding {
  return { rule, severity, ...fields }
}

/** Converts a finding of another command. */
export function toGateFinding(finding: Finding): GateFinding {
  const { rule_id: rule, severity, source: path, line, column, message, remediation: fix } = finding
  return { rule, severity, path, line, column, message, fix }
}
