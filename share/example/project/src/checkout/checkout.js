export async function placeOrder({ id, card, items }, payments) {
  if (items.length === 0) throw new RangeError(`order ${id} has no items`)
  const total = items.reduce((sum, { price, quantity }) => sum + price * quantity, 0)
  const outcome = await payments.charge({ reference: id, card, amount: total })
  return { status: outcome === 'paid' ? 'confirmed' : 'unpaid', total }
}
