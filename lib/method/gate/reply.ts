/** Prints the gate's result in one format, and writes it to files in others. */
import { resolve } from 'node:path'
import type { Finding } from '#schemas/envelope'
import type { Gate, GateFinding } from '#schemas/gate'
import { replaceFile } from '../../base/files/files.ts'
import { prettyJson } from '../../base/json/json.ts'
import { redactWithoutSearch } from '../../base/secrets/known.ts'
import { shellCommand } from '../../base/text/text.ts'
import type { Input, Parameters, Reply } from '../../cli/declaration.ts'
import { FINDING_FORMATS, formatFindings } from '../../cli/findings/format.ts'
import type { RuleDescription } from '../../cli/findings/sarif.ts'
import { asText } from '../../cli/text/layout.ts'
import { CHECK_RULE } from '../../execution/checks/reports.ts'
import { DRIFT_RULES } from '../../spec/drift/findings.ts'
import { GAP_RULES } from '../../spec/drift/gap-findings.ts'
import { RULES } from '../../spec/validation/rules.ts'
import { formatMarkdown } from './markdown.ts'
import type { PullRequest } from './pull-request.ts'
import { GATE_RULES } from './rules.ts'

export const GATE_FORMATS = [...FINDING_FORMATS, 'markdown'] as const

type Format = (typeof GATE_FORMATS)[number]

const file = (help: string) => ({ type: 'string', value: 'FILE', help }) as const

export const FILE_PARAMETERS = {
  'json-file': file('Also write the result as JSON.'),
  'markdown-file': file('Also write the result as Markdown.'),
  'sarif-file': file('Also write the findings as SARIF.'),
  'gitlab-file': file("Also write the findings as GitLab's code quality report."),
} as const satisfies Parameters

interface Request extends Input<typeof FILE_PARAMETERS> {
  format?: Format
  shard?: string
}

export function replyWith(found: GateFinding[], change: PullRequest, request: Request): Reply {
  const errors = found.filter(({ severity }) => severity === 'error')
  const findings = [...errors, ...found.filter(({ severity }) => severity !== 'error')]
  // A report may be published.
  const output: Gate = redactWithoutSearch({
    ...{ passed: errors.length === 0, findings },
    ...{ notes: change.notes, base: change.base },
  })
  // The worktree may have other lines than the commit.
  const root = change.head ? undefined : change.root
  for (const kind of ['json', 'markdown', 'sarif', 'gitlab'] as const) {
    const path = request[`${kind}-file`]
    if (path !== undefined)
      replaceFile(
        resolve(path),
        formatResult(kind, output, root, request.shard) ?? prettyJson(output),
      )
  }
  const chosen = request.format ?? (process.stdout.isTTY ? 'text' : 'json')
  return presentResult(output, chosen, root, request.shard)
}

/** With `root`, the text quotes the lines of that worktree. */
export function presentResult(output: Gate, chosen: Format, root?: string, shard?: string): Reply {
  const isForPeople = chosen === 'text' || chosen === 'markdown'
  const isSilent = isForPeople || (chosen === 'json' && output.passed)
  const message = isSilent ? undefined : asText(summarize(output)).trimEnd()
  return {
    output,
    text: formatResult(chosen, output, root, shard),
    message,
    exitCode: output.passed ? 0 : 1,
  }
}

function formatResult(format: Format, result: Gate, root?: string, shard?: string) {
  if (format === 'markdown') return formatMarkdown(result)
  const text = formatFindings(format, {
    // A later upload of the same category would replace this one.
    category:
      shard === undefined ? 'gate' : `gate-${shard.replace(/\s/g, '').replace('/', '-of-')}`,
    root,
    rules: listRules(),
    findings: result.findings.map(toFinding),
  })
  if (format !== 'text') return text
  return (result.findings.length > 0 ? text : '') + asText(summarize(result))
}

function summarize({ passed, findings, notes }: Gate): string[] {
  const errors = findings.filter(({ severity }) => severity === 'error')
  const ids = [...new Set(errors.flatMap(({ approval }) => approval ?? []))]
  const rules = [...new Set(errors.map(({ rule }) => rule))].join(', ')
  return [
    ...notes.map((note) => `note: ${note}`),
    passed ? 'The change passes the gate.' : `The change does not pass the gate: ${rules}`,
    ...(ids.length > 0
      ? [`A reviewer can approve with: ${shellCommand(['--approve', ids.join()])}`]
      : []),
  ]
}

function toFinding(finding: GateFinding): Finding {
  const { rule, severity, path, line, column, message, fix, approval, approved } = finding
  const orApproval = approval === undefined ? '' : ` Or have a reviewer approve ${approval}`
  return {
    ...{ rule_id: rule, severity, source: path, line, column, message },
    remediation: approved ? `None is needed: ${approval} is approved.` : fix + orApproval,
  }
}

function listRules(): RuleDescription[] {
  const own = Object.entries(GATE_RULES).map(([id, failsWhen]): RuleDescription => {
    return { id, severity: failsWhen.startsWith('Never.') ? 'warning' : 'error', failsWhen }
  })
  return [...own, ...DRIFT_RULES, ...GAP_RULES, CHECK_RULE, ...RULES]
}
