import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Ledger } from '../../src/ledger/ledger.js'

function posting(cash, sales) {
  const lines = [
    { account: 'cash', amount: cash },
    { account: 'sales', amount: sales },
  ]
  return { reference: 'order-1', lines }
}

// verifies: scenario.ledger.two-sales
test('a balance is the sum of its lines', () => {
  const ledger = new Ledger()
  ledger.post(posting(1200, -1200))
  ledger.post(posting(300, -300))
  assert.equal(ledger.balance('cash'), 1500)
  assert.equal(ledger.balance('sales'), -1500)
})

// verifies: scenario.ledger.unbalanced
test('an unbalanced posting is refused whole', () => {
  const ledger = new Ledger()
  assert.throws(() => ledger.post(posting(1200, -1000)), RangeError)
  assert.equal(ledger.balance('cash'), 0)
  assert.equal(ledger.balance('sales'), 0)
})
