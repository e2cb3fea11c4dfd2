import type { Finding } from '#schemas/envelope'

/** Findings as the workflow commands that GitHub Actions turns into annotations. */
export function githubAnnotations(findings: Finding[]): string {
  return findings
    .map(({ rule_id, severity, source, line, column, message, remediation }) => {
      const properties = Object.entries({ file: source, line, col: column, title: rule_id })
        .filter(([, value]) => value !== undefined)
        .map(([key, value]) => `${key}=${escaped(String(value), /[%\r\n:,]/g)}`)
      return `::${severity} ${properties.join(',')}::${escaped(`${message}\n${remediation}`, /[%\r\n]/g)}\n`
    })
    .join('')
}

function escaped(text: string, special: RegExp): string {
  return text.replace(special, encodeURIComponent)
}
