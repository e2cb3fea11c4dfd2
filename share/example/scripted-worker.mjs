// Stands in for a model in the demo, through the `command` backend. It limits the attempts of a
// charge, with an off-by-one in round 1 that only the host's check catches. Round 2 mends it.
import { spawnSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { text } from 'node:stream/consumers'

const CODE = 'src/payments/payments.js'
const OLD_TESTS = 'test/payments/payments.test.js'
const NEW_TESTS = 'test/payments/attempt-limit.test.js'
const SCENARIO = 'scenario.payments.always-declined'

const NEW_TESTS_SOURCE = `import assert from 'node:assert/strict'
import { mock, test } from 'node:test'
import { Payments } from '../../src/payments/payments.js'

// verifies: ${SCENARIO}
test('a charge that is always declined ends after three attempts', async () => {
  const gateway = { approves: mock.fn(async () => false) }
  const ledger = { post: mock.fn() }
  const charge = { reference: 'order-1', card: 'card-1', amount: 1200 }
  assert.equal(await new Payments({ gateway, ledger }).charge(charge), 'declined')
  assert.equal(gateway.approves.mock.callCount(), 3)
  assert.equal(ledger.post.mock.callCount(), 0)
})
`

// A model would act on the brief. A script only has to take it.
await text(process.stdin)
const work = process.env.CONCORDE_ROUND === '1' ? limitAttempts : correctLimit
console.log(JSON.stringify(work()))

function limitAttempts() {
  writeFileSync(NEW_TESTS, NEW_TESTS_SOURCE)
  edit('export class', 'const MAX_ATTEMPTS = 3\n\nexport class')
  edit('while (true)', 'for (let attempt = 0; attempt <= MAX_ATTEMPTS; attempt++)')
  edit('    }\n  }\n}', "    }\n    return 'declined'\n  }\n}")
  return testAndReport('Limited the attempts of a charge and added a test for it.', [OLD_TESTS])
}

function correctLimit() {
  edit('let attempt = 0', 'let attempt = 1')
  const done = 'The loop counted from 0 and so made four attempts. It now counts from 1.'
  return testAndReport(done, [OLD_TESTS, NEW_TESTS])
}

function edit(before, after) {
  const source = readFileSync(CODE, 'utf8')
  if (!source.includes(before)) throw new Error(`${CODE} lacks ${JSON.stringify(before)}`)
  writeFileSync(CODE, source.replace(before, after))
}

function testAndReport(done, files) {
  const args = ['--test', '--test-reporter=tap', ...files]
  const { status, stdout } = spawnSync(process.execPath, args, { encoding: 'utf8' })
  const count = (outcome) => stdout.match(new RegExp(`^# ${outcome} (\\d+)$`, 'm'))?.[1] ?? 'none'
  const seen = `Ran ${files.join(' and ')}: ${count('pass')} passed, ${count('fail')} failed.`
  return {
    status: status === 0 ? 'ok' : 'failed',
    summary: `${done} ${seen}`,
    error: status === 0 ? null : testsFailed(seen, stdout),
    proposed_deletions: [],
    output: { addresses: ['req.payments.attempt-limit'] },
  }
}

function testsFailed(detail, output) {
  return {
    code: 'tests_failed',
    detail,
    evidence: [{ kind: 'output', ref: 'node --test', detail: output }],
    attempts: [],
    unhandled: { reason: 'capability', explanation: 'This worker knows only its scripted edits.' },
    options: [],
    recommendation: '',
  }
}
