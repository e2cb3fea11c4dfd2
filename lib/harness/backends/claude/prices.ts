/** Claude Code prices a round only when it ends by itself, so the cost of one that was stopped is estimated here. */

export interface Reply {
  model: string
  tokensIn: number
  tokensOut: number
  cacheRead: number
  cacheWrite: number
}

/** List prices in USD for a million input tokens. The first match counts. */
const INPUT_PRICES: [model: RegExp, usd: number][] = [
  [/haiku/, 1],
  [/sonnet/, 3],
  [/opus-4(?:-1|-0)?(?:[-@]\d{8}|$)|3-opus/, 15],
  [/opus/, 5],
]

/** A budget is safer if an unknown model counts as a dear one. */
const UNKNOWN_PRICE = 15

export function estimateCost({ model, tokensIn, tokensOut, cacheRead, cacheWrite }: Reply): number {
  const [, price = UNKNOWN_PRICE] = INPUT_PRICES.find(([pattern]) => pattern.test(model)) ?? []
  return (price * (tokensIn + 5 * tokensOut + 0.1 * cacheRead + 1.25 * cacheWrite)) / 1e6
}
