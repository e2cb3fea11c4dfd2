/** The outcome of some checks, for people and for CI systems. */

import type { CheckResult, CheckRun } from '#schemas/check-report'
import type { Finding } from '#schemas/envelope'
import { sum } from '../../base/collections.ts'
import { CHECKS_FOLDER } from '../../base/project/checks-files.ts'
import { redact } from '../../base/secrets/known.ts'
import { html as xml } from '../../base/text/html.ts'
import type { RuleDescription } from '../../cli/findings/sarif.ts'
import { asText, linesOf, section, table } from '../../cli/text/layout.ts'
import { readExcerpt } from '../../kernel/checks/excerpt.ts'
import { describeTests } from '../reports/summary.ts'

export const CHECK_RULE: RuleDescription = {
  id: 'CONCORDE-CHECK-FAILED',
  severity: 'error',
  failsWhen: "One of the project's checks fails or runs out of time.",
}

const QUOTED = 60_000
const NO_XML = /[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu

export function findingsOf({ checks, error }: CheckRun): Finding[] {
  return (error?.causes ?? []).map(({ actor, detail, recommendation }) => {
    const module = checks.find(({ check_id }) => check_id === actor)?.module
    return {
      rule_id: CHECK_RULE.id,
      severity: 'error',
      source: `${CHECKS_FOLDER}/${module}.json`,
      message: `${actor}: ${detail}`,
      remediation: recommendation,
      subject_id: module,
    }
  })
}

export function runText(run: CheckRun): string {
  const rows = [
    ...run.checks.map(({ status, check_id, seconds, log }) => [
      status,
      check_id,
      `${seconds.toFixed(1)}s`,
      log,
    ]),
    ...run.skipped.map(({ check_id, reason }) => ['skipped', check_id, '', reason]),
  ]
  const failures = findingsOf(run).flatMap(({ message, remediation }) => {
    const [first = '', ...rest] = linesOf(message)
    return section(first, [...rest, remediation])
  })
  const tests = run.checks.flatMap(({ check_id, tests }) =>
    tests ? [[check_id, describeTests(tests)]] : [],
  )
  const notes = run.checks.some(({ confinement }) => confinement === 'copy')
    ? ['They ran on a copy with no sandbox.']
    : []
  return asText([...table(rows), ...notes, ...section('Tests', table(tests)), ...failures])
}

export function junitReport({ checks, skipped }: CheckRun): string {
  const failures = checks.filter(({ status }) => status !== 'passed').length
  const seconds = sum(checks.map((check) => check.seconds))
  const unrun = skipped.map(
    ({ check_id, module, reason }) =>
      xml`    <testcase classname="${module}" name="${check_id}"><skipped message="${reason}"/></testcase>\n`,
  )
  const { markup } = xml`<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="concorde check" tests="${checks.length + skipped.length}" failures="${failures}" errors="0" skipped="${skipped.length}" time="${seconds.toFixed(3)}">
${checks.map(testCase)}${unrun}  </testsuite>
</testsuites>
`
  return markup.replace(NO_XML, '\ufffd')
}

function testCase({ check_id, module, status, exit_code, seconds, log }: CheckResult) {
  const message = status === 'timeout' ? 'ran out of time' : `exited with status ${exit_code}`
  // Without its colours, the excerpt may show a secret that they had split in the log.
  const failure =
    status !== 'passed' &&
    xml`<failure message="${message}">${redact(readExcerpt(log, QUOTED))}</failure>`
  return xml`    <testcase classname="${module}" name="${check_id}" time="${seconds}">${failure}</testcase>\n`
}
