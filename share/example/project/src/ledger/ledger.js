export class Ledger {
  #postings = []

  post(posting) {
    if (total(posting.lines) !== 0) {
      throw new RangeError(`posting ${posting.reference} does not sum to zero`)
    }
    this.#postings.push(structuredClone(posting))
  }

  balance(account) {
    const lines = this.#postings.flatMap((posting) => posting.lines)
    return total(lines.filter((line) => line.account === account))
  }
}

function total(lines) {
  return lines.reduce((sum, line) => sum + line.amount, 0)
}
