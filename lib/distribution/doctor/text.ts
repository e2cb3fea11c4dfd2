import type { CheckOutcome, DoctorReport } from '#schemas/doctor'
import { count } from '../../base/text/text.ts'
import { paint } from '../../cli/text/colour.ts'
import { oneLine } from '../../cli/text/layout.ts'

const STYLES = { ok: 'cyan', warning: 'yellow', problem: 'red', skipped: 'dim' } as const
const STATUS_WIDTH = 9

export function formatReport({ checks }: DoctorReport): string {
  const width = Math.max(...checks.map(({ id }) => id.length)) + 2
  const findings = checks.flatMap((check) => check.findings)
  const tally = (severity: string) =>
    count(findings.filter((finding) => finding.severity === severity).length, severity)
  const lines = checks.map((check) => formatCheck(check, width))
  return `${lines.join('\n')}\n\n${tally('problem')}, ${tally('warning')}\n`
}

function formatCheck({ id, status, summary, findings }: CheckOutcome, width: number): string {
  const lines = [summary, ...findings.flatMap(({ detail, fix }) => [detail, `  Fix: ${fix}`])]
  const body = lines.filter(Boolean).map(oneLine)
  const lead = paint(STYLES[status], status.padEnd(STATUS_WIDTH)) + id.padEnd(width)
  return lead + body.join(`\n${' '.repeat(STATUS_WIDTH + width)}`)
}
