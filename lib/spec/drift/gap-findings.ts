import type { UnreadFiles, UnresolvedImport } from '#schemas/drift'
import type { Pair } from '#schemas/drift-baseline'
import type { Finding } from '#schemas/envelope'
import { count, shellCommand } from '../../base/text/text.ts'
import type { RuleDescription } from '../../cli/findings/sarif.ts'

const UNREAD = {
  id: 'drift.unread-source',
  severity: 'warning',
  failsWhen: 'A Module has source whose imports drift cannot read.',
} as const

const UNRESOLVED = {
  id: 'drift.unresolved-import',
  severity: 'warning',
  failsWhen: 'An import may lead to a file of the project, and drift cannot tell to which.',
} as const

const STALE = {
  id: 'drift.stale-baseline',
  severity: 'warning',
  failsWhen: 'The baseline accepts something that is gone, and so would let it come back.',
} as const

export const GAP_RULES: RuleDescription[] = [UNREAD, UNRESOLVED, STALE]

export const EXPLANATIONS: Record<UnresolvedImport['reason'], [problem: string, remedy: string]> = {
  not_found: ['leads to no file', 'Correct the import.'],
  generated: ['leads to a file that Git ignores', 'Import its source.'],
  not_installed: [
    "may be an alias from the tsconfig's base, which is missing",
    "Install the project's dependencies, and generate what the tsconfig extends.",
  ],
  unmapped: [
    'names no dependency, and may mean a file of the project',
    "Declare the dependency, or name the file's folder in tsconfig.json or pyproject.toml.",
  ],
  computed: ['is worked out at run time', 'Import each file by its name.'],
  ambiguous: ['fits several files', 'Declare which project it comes from as a dependency.'],
  unknown_importer: ['starts at no path of the project', 'Correct the edge.'],
}

/** `baseline` is the file that was given with `--baseline`, if any. */
export function unreadFinding(unread: UnreadFiles, baseline?: string): Finding {
  const { name, files, path, reason } = unread
  const isLanguage = name !== path
  const subject = isLanguage ? `${count(files, 'file')} named ${name}` : 'this file'
  const remedy = isLanguage ? 'Give their imports with --edges.' : 'Repair or remove the file.'
  return {
    rule_id: UNREAD.id,
    severity: UNREAD.severity,
    source: path,
    message: `imports may be missed because of ${subject}: ${reason}`,
    remediation: `${remedy} ${howToAccept(baseline)}`,
  }
}

export function unresolvedFinding(unresolved: UnresolvedImport, baseline?: string): Finding {
  const { path, line, specifier, reason } = unresolved
  const [problem, remedy] = EXPLANATIONS[reason]
  return {
    rule_id: UNRESOLVED.id,
    severity: UNRESOLVED.severity,
    source: path,
    line: line ?? undefined,
    message: `the import of ${specifier} ${problem}`,
    remediation: `${remedy} ${howToAccept(baseline)}`,
  }
}

export function staleFinding({ from, to }: Pair, baseline: string): Finding {
  const command = ['concorde', 'drift', '--baseline', baseline, '--write-baseline', baseline]
  return {
    rule_id: STALE.id,
    severity: STALE.severity,
    source: baseline,
    message: `the baseline accepts ${to === '' ? from : `${from} to ${to}`}, which it no longer needs to`,
    remediation: `To drop such entries, run: ${shellCommand(command)}`,
  }
}

function howToAccept(baseline?: string): string {
  const named = baseline === undefined ? [] : ['--baseline', baseline]
  return `To accept it instead, run: ${shellCommand(['concorde', 'drift', ...named, '--accept-unread'])}`
}
