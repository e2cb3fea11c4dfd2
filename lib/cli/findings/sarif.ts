import type { Finding } from '#schemas/envelope'
import { commandTable } from '../../base/installation/installation.ts'

export interface RuleDescription {
  id: string
  severity: Finding['severity']
  failsWhen: string
}

/** Findings as a SARIF 2.1.0 log. Its paths are relative to the project's root. */
export function sarifLog(rules: RuleDescription[], findings: Finding[]): object {
  const driver = {
    name: 'concorde',
    version: commandTable().version,
    rules: rules.map(({ id, severity, failsWhen }) => ({
      id,
      // GitHub's code scanning requires all three.
      shortDescription: { text: literal(failsWhen) },
      fullDescription: { text: literal(failsWhen) },
      help: { text: literal(failsWhen) },
      defaultConfiguration: { level: severity },
    })),
  }
  const results = findings.map(
    ({ rule_id, severity, source, line, column, message, remediation }) => ({
      ruleId: rule_id,
      ruleIndex: rules.findIndex(({ id }) => id === rule_id),
      level: severity,
      message: { text: literal(`${message}\n${remediation}`) },
      locations: [
        {
          physicalLocation: {
            artifactLocation: {
              uri: source.split('/').map(encodeURIComponent).join('/'),
              uriBaseId: '%SRCROOT%',
            },
            region: { startLine: line ?? 1, startColumn: column ?? 1 },
          },
        },
      ],
    }),
  )
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver }, columnKind: 'utf16CodeUnits', results }],
  }
}

/** In a SARIF message, every brace is doubled, and `[text](target)` would be a link. */
function literal(text: string): string {
  return text.replace(/[{}]/g, '$&$&').replace(/\[([^[\]]*)\](?=\()/g, '\\[$1\\]')
}
