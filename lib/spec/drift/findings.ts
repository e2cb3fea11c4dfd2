import type { Finding } from '#schemas/envelope'
import type { RuleDescription } from '../../cli/findings/sarif.ts'
import { metadataPath, type SpecModule, type Specs } from '../load/model.ts'
import type { BoundImport } from './module-imports.ts'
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

export const DRIFT_RULES: RuleDescription[] = [UNDECLARED, UNUSED]

export function undeclaredFinding(specs: Specs, link: BoundImport): Finding {
  const { from, to, line, column, users, providers } = link
  const [user, provider] = [users[0], providers[0]] as [SpecModule, SpecModule]
  const names = (modules: SpecModule[]) => modules.map(({ id }) => id).join(' and ')
  const declare = `add {"target": "${provider.id}", "meaning": "#anchor"} to "uses" in ${metadataPath(user.entry.path)}, explain it at that anchor, and run: concorde registry --write`
  return {
    rule_id: UNDECLARED.id,
    severity: UNDECLARED.severity,
    source: from || '.',
    line,
    column,
    subject_id: user.id,
    message: `an import in ${names(users)} leads to ${to || '.'} of ${names(providers)}, with no "uses" or "contains" behind it`,
    remediation: `${explainInsufficientRelation(specs, user, provider)}Remove the import, or ${declare}`,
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
