import type { Finding } from '#schemas/envelope'
import { count, listed, shellCommand, singleSpaced } from '../../base/text/text.ts'
import type { RuleDescription } from '../../cli/findings/sarif.ts'
import { metadataPath, type SpecModule, type Specs } from '../load/model.ts'
import type { Cycle } from './rules/cycles.ts'
import type { Violation } from './rules/judge.ts'
import { pairKey } from './rules/module-imports.ts'
import type { Use } from './uses.ts'

const UNDECLARED = {
  id: 'drift.undeclared-import',
  severity: 'error',
  failsWhen: 'A file imports from a Module that its own Module neither uses nor contains.',
} as const

const UNUSED = {
  id: 'drift.unused-uses',
  severity: 'warning',
  failsWhen: 'A Module uses another, and none of its files imports from that one.',
} as const

const FORBIDDEN = {
  id: 'drift.forbidden-import',
  severity: 'error',
  failsWhen: 'A file imports a Module or a package that its own Module forbids.',
} as const

const HIDDEN = {
  id: 'drift.unexposed-import',
  severity: 'error',
  failsWhen: 'A file imports a file of another Module that is not among those that it exposes.',
} as const

const LIMITED = {
  id: 'drift.limited-import',
  severity: 'error',
  failsWhen:
    'A Module uses another only in tests or only for types, and an import goes beyond that.',
} as const

const CYCLE = {
  id: 'drift.cycle',
  severity: 'warning',
  failsWhen: 'Modules import each other in a circle that the baseline does not list.',
} as const

const RULE_OF = { undeclared: UNDECLARED, forbidden: FORBIDDEN, hidden: HIDDEN, limited: LIMITED }

export const DRIFT_RULES: RuleDescription[] = [...Object.values(RULE_OF), CYCLE, UNUSED]

/** A cycle that a reported import closes is told in that finding, since removing the import mends both. */
export function listImportFindings(specs: Specs, violations: Violation[], cycles: Cycle[]) {
  const unreported = new Map(cycles.map((cycle) => [pairKey(cycle.edge.links[0]), cycle]))
  const findings = violations.map((violation): Finding => {
    const finding = violationFinding(specs, violation)
    const route = unreported.get(pairKey(violation))?.route.join(' -> ')
    unreported.delete(pairKey(violation))
    return route
      ? { ...finding, message: `${finding.message}. It also closes a cycle: ${route}` }
      : finding
  })
  return [...findings, ...[...unreported.values()].map(cycleFinding)]
}

export function violationFinding(specs: Specs, violation: Violation): Finding {
  const { from, line, column, users, kind } = violation
  const { problem, fix, loosen } = explainViolation(specs, violation)
  return {
    rule_id: RULE_OF[kind].id,
    severity: RULE_OF[kind].severity,
    source: from || '.',
    line,
    column,
    subject_id: users[0]?.id,
    message: problem,
    remediation: `${fix} ${kind === 'undeclared' ? 'If it is meant, run' : 'If the rule is wrong, a person can change it with'}: ${shellCommand(['concorde', 'module', ...loosen])}`,
  }
}

/** `fix` keeps to the Specs. `loosen` has the arguments of `concorde module` that would allow the import. */
function explainViolation(specs: Specs, violation: Violation) {
  const { users, providers } = violation
  const to = violation.to || '.'
  const [user, provider] = [users[0], providers[0]] as [SpecModule, SpecModule]
  const names = (modules: SpecModule[]) => modules.map(({ id }) => id).join(' and ')
  const leads = `an import in ${names(users)} leads to ${to} of ${names(providers)}`
  switch (violation.kind) {
    case 'forbidden': {
      const { by, kind, target, reason } = violation.ban
      const what =
        kind === 'package' ? `an import in ${names(users)} names the package ${target}` : leads
      const rule = kind === 'package' || provider.id === target ? 'which' : `and ${target} is what`
      return {
        problem: `${what}, ${rule} ${by.id} forbids: "${singleSpaced(reason)}"`,
        fix: 'Remove the import.',
        loosen: ['unforbid', by.id, ...(kind === 'package' ? ['--package'] : []), target],
      }
    }
    case 'hidden': {
      const { id, block } = violation.by
      const exposed = listed(block.exposes ?? [], 5)
      return {
        problem: `${leads}, but ${id} exposes ${exposed ? `only ${exposed}` : 'no file'}`,
        fix: exposed ? 'Import what you need from an exposed file.' : 'Remove the import.',
        loosen: ['expose', id, to],
      }
    }
    case 'limited': {
      const { by, target, only } = violation.limit
      return {
        problem: `${leads}, but ${by.id} uses ${target} only ${only === 'tests' ? 'in tests' : 'for types'}`,
        fix:
          only === 'tests'
            ? 'Remove the import, or move the code that needs it into a test.'
            : 'Import only types, with "import type" or under "if TYPE_CHECKING:", or remove the import.',
        loosen: ['use', user.id, provider.id],
      }
    }
    default:
      return {
        problem: `${leads}, with no "uses" or "contains" behind it`,
        fix: `${explainInsufficientRelation(specs, user, provider)}Remove the import.`,
        loosen: ['use', user.id, provider.id],
      }
  }
}

export function cycleFinding({ edge, route, others }: Cycle): Finding {
  const [{ from, to, line, column }] = edge.links
  const more =
    others > 0 ? `. Further cycles among these Modules involve ${count(others, 'more pair')}` : ''
  return {
    rule_id: CYCLE.id,
    severity: CYCLE.severity,
    source: from || '.',
    line,
    column,
    subject_id: edge.from,
    message: `the import of ${to || '.'} closes a cycle between Modules: ${route.join(' -> ')}${more}`,
    remediation:
      'Remove one of these dependencies, or move what both sides need into a Module of its own. To keep the cycle, run: concorde drift --accept-cycles',
  }
}

/** Explains why an existing relation does not allow the import. */
function explainInsufficientRelation(
  { modules }: Specs,
  user: SpecModule,
  provider: SpecModule,
): string {
  const above = ({ parent }: SpecModule): string[] => {
    const module = modules.get(parent ?? '')
    return module ? [module.id, ...above(module)] : []
  }
  if (above(user).includes(provider.id)) {
    return '"contains" lets a parent import its child, not the reverse. '
  }
  const related = [...user.block.uses, ...user.block.contains].map(({ target }) => target)
  const between = above(provider).find((id) => related.includes(id))
  return between ? `The relation to ${between} does not reach the Modules inside it. ` : ''
}

export function unusedFinding({ from, to, user, index }: Use): Finding {
  const { line, column } = user.entry.metadata.locate(['module', 'uses', index, 'target'])
  return {
    rule_id: UNUSED.id,
    severity: UNUSED.severity,
    source: metadataPath(user.entry.path),
    line,
    column,
    subject_id: from,
    message: `${from} uses ${to}, but none of its files imports from that Module`,
    remediation:
      'Drop the relation. If it stands for something other than an import, such as a network call, keep it and put it in the baseline.',
  }
}
