export class Payments {
  #gateway
  #ledger

  constructor({ gateway, ledger }) {
    this.#gateway = gateway
    this.#ledger = ledger
  }

  async charge({ reference, card, amount }) {
    while (true) {
      if (await this.#gateway.approves({ card, amount })) {
        this.#ledger.post(sale(reference, amount))
        return 'paid'
      }
    }
  }
}

function sale(reference, amount) {
  const lines = [
    { account: 'cash', amount },
    { account: 'sales', amount: -amount },
  ]
  return { reference, lines }
}
