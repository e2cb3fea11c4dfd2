import type { TestClaim } from '#schemas/test-claim'
import type { TestOutput } from '#schemas/test-output'
import { count, listed } from '../lib/base/text/text.ts'
import { operation } from '../lib/execution/runs/operation.ts'
import { normalizeLocation } from '../lib/method/output/locations.ts'
import { validateEachOnce } from '../lib/method/output/validators.ts'
import {
  describeAllPassed,
  describeCheckResults,
  runTaskChecks,
  toCheckOutcome,
} from '../lib/method/steps/checks.ts'
import { createWorker } from '../lib/method/steps/worker.ts'
import claimSchema from '../schemas/test-claim.json'
import brief from '../share/prompts/method/test.md'

export default operation({
  name: 'test',
  part: 'method',
  summary: "Run the Modules' checks, and have a worker explain the results",
  workers: ['worker'],
  parameters: {
    focus: { type: 'string', value: 'TEXT', help: 'What the worker should focus on.' },
  },

  async steps({ focus }, run) {
    const worker = await createWorker(run, { grant: 'test', schema: claimSchema })
    await worker.requireReady()
    const report = await runTaskChecks(run, run.folder)
    const checks = report.checks.map(toCheckOutcome)
    const failed = checks.filter(({ outcome }) => outcome !== 'passed').map(({ check }) => check)
    const seen = { focus: focus ?? null, passed: report.passed, checks }
    run.output = { ...seen, summary: '', failures: [], notes: [] } satisfies TestOutput

    const message = worker.buildBrief(brief, {
      focus: focus ?? 'Nothing in particular.',
      checks: describeCheckResults(run, report),
    })
    const claim = await worker.requestOutput<TestClaim>(message, {
      worker_result_invalid: ({ failures }) =>
        validateEachOnce(
          failed,
          failures.map(({ check }) => check),
          '"failures"',
        ),
    })
    for (const failure of claim.failures) {
      failure.locations = failure.locations.map((each) => normalizeLocation(run.project.root, each))
    }
    run.output = { ...seen, summary: run.worker?.summary ?? '', ...claim } satisfies TestOutput
    if (report.passed) return `The result: ${describeAllPassed(checks)}`
    const old = checks.filter(({ fails_on_base }) => fails_on_base).map(({ check }) => check)
    const before = old.length > 0 ? `; already failing on the base commit: ${listed(old)}` : ''
    return `The result: ${failed.length} of ${count(checks.length, 'check')} did not pass${before}`
  },
})
