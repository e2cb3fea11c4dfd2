import type { Finding } from '#schemas/envelope'
import { compareBytes } from '../../base/files/paths.ts'
import { CONFIG } from '../../base/project/file-names.ts'
import type { SpecModule } from '../load/model.ts'
import type { Problem, Rule } from './model/rule.ts'
import type { SpecIndex } from './model/spec-index.ts'
import { loadDeclaredScenarios } from './rules/evidence.ts'
import { RULES } from './rules.ts'

/** Holds all of the Specs to `rules`, whatever an earlier validation found. */
export async function runRules(specIndex: SpecIndex, rules = RULES): Promise<Finding[]> {
  const found = [await runProjectChecks(specIndex, rules)]
  if (rules.some(({ id }) => id === 'CONCORDE-COVERAGE-001')) await loadDeclaredScenarios(specIndex)
  for (const module of specIndex.specs.modules.values()) {
    found.push(await runModuleChecks(specIndex, module, rules))
  }
  found.push(await runRemainingChecks(specIndex, rules))
  return found.flat().sort(inReportOrder)
}

export async function runProjectChecks(specIndex: SpecIndex, rules: Rule[]): Promise<Finding[]> {
  const findings: Finding[] = []
  for (const rule of rules) {
    for (const problem of (await rule.check?.(specIndex)) ?? [])
      findings.push(findingOf(rule, problem))
  }
  return findings
}

export async function runModuleChecks(specIndex: SpecIndex, module: SpecModule, rules: Rule[]) {
  const findings: Finding[] = []
  const isDefined = (id: string) => specIndex.node(id) !== undefined
  for (const document of module.documents) {
    const byRule = specIndex.table.textProblemsOf(document, isDefined)
    for (const [id, problems] of Object.entries(byRule)) {
      const rule = rules.find((each) => each.id === id)
      if (rule) for (const problem of problems) findings.push(findingOf(rule, problem))
    }
  }
  for (const rule of rules) {
    if (!rule.checkModule) continue
    const problems = rule.checkModule(specIndex, module)
    // Few checks have to wait, and a large project runs tens of thousands.
    for (const problem of problems instanceof Promise ? await problems : problems) {
      findings.push(findingOf(rule, problem))
    }
  }
  return findings
}

/** The faults from loading, and the checks whose findings are never kept. */
export async function runRemainingChecks(specIndex: SpecIndex, rules: Rule[]): Promise<Finding[]> {
  const findings: Finding[] = []
  for (const rule of rules) {
    const faults = specIndex.specs.faults.all.filter((fault) => rule.id === `CHK.${fault.rule}`)
    const problems = rule.checkAlways ? await rule.checkAlways(specIndex) : []
    for (const problem of [...faults, ...problems]) findings.push(findingOf(rule, problem))
  }
  return findings
}

export function findingOf(
  { id, severity }: Rule,
  { location, detail, remedy, subject }: Problem,
): Finding {
  const { path = CONFIG, line, column } = location
  return {
    rule_id: id,
    severity,
    source: path,
    message: detail,
    remediation: remedy,
    line,
    column,
    subject_id: subject,
  }
}

export function inReportOrder(left: Finding, right: Finding): number {
  return (
    compareBytes(left.rule_id, right.rule_id) ||
    compareBytes(left.source, right.source) ||
    (left.line ?? 0) - (right.line ?? 0) ||
    (left.column ?? 0) - (right.column ?? 0) ||
    compareBytes(left.message, right.message)
  )
}
