import assert from 'node:assert/strict'
import { mock, test } from 'node:test'
import { placeOrder } from '../../src/checkout/checkout.js'

const ORDER = {
  id: 'order-1',
  card: 'card-1',
  items: [
    { price: 450, quantity: 2 },
    { price: 300, quantity: 1 },
  ],
}

function paymentsThatAnswer(outcome) {
  return { charge: mock.fn(async () => outcome) }
}

// verifies: scenario.checkout.paid
test('a paid order is confirmed', async () => {
  const payments = paymentsThatAnswer('paid')
  assert.deepEqual(await placeOrder(ORDER, payments), { status: 'confirmed', total: 1200 })
  assert.deepEqual(
    payments.charge.mock.calls.map((call) => call.arguments[0]),
    [{ reference: 'order-1', card: 'card-1', amount: 1200 }],
  )
})

// verifies: scenario.checkout.declined
test('a declined order is unpaid', async () => {
  const payments = paymentsThatAnswer('declined')
  assert.deepEqual(await placeOrder(ORDER, payments), { status: 'unpaid', total: 1200 })
  assert.equal(payments.charge.mock.callCount(), 1)
})

// verifies: scenario.checkout.empty
test('an empty order is refused', async () => {
  const payments = paymentsThatAnswer('paid')
  await assert.rejects(placeOrder({ ...ORDER, items: [] }, payments), RangeError)
  assert.equal(payments.charge.mock.callCount(), 0)
})
