import assert from 'node:assert/strict'
import { mock, test } from 'node:test'
import { Ledger } from '../../src/ledger/ledger.js'
import { Payments } from '../../src/payments/payments.js'

const CHARGE = { reference: 'order-1', card: 'card-1', amount: 1200 }

function setUp(answer) {
  const gateway = { approves: mock.fn(async () => answer()) }
  const ledger = new Ledger()
  const attempts = () => gateway.approves.mock.callCount()
  return { payments: new Payments({ gateway, ledger }), ledger, attempts }
}

// verifies: scenario.payments.approved
test('an approved charge is paid and posted', async () => {
  const { payments, ledger, attempts } = setUp(() => true)
  assert.equal(await payments.charge(CHARGE), 'paid')
  assert.equal(attempts(), 1)
  assert.equal(ledger.balance('cash'), 1200)
  assert.equal(ledger.balance('sales'), -1200)
})

// verifies: scenario.payments.approved-on-retry
test('a declined charge is tried again', async () => {
  const answers = [false, true]
  const { payments, ledger, attempts } = setUp(() => answers.shift())
  assert.equal(await payments.charge(CHARGE), 'paid')
  assert.equal(attempts(), 2)
  assert.equal(ledger.balance('cash'), 1200)
})

// verifies: scenario.payments.gateway-error
test('a gateway error is passed on without a retry', async () => {
  const { payments, ledger, attempts } = setUp(() => Promise.reject(new Error('timed out')))
  await assert.rejects(payments.charge(CHARGE), /timed out/)
  assert.equal(attempts(), 1)
  assert.equal(ledger.balance('cash'), 0)
})
