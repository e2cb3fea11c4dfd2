/** The text that describes a trace node, both in a terminal and on a page. */
import type { RolledUp, TraceTree } from '#schemas/trace-tree'
import { sum } from '../../base/collections.ts'
import { count } from '../../base/text/text.ts'

export const COLUMNS = ['STATUS', 'TIME', 'TOKENS IN', 'OUT', 'COST', 'TURNS']

/** The cells under `COLUMNS`. */
export function cellsOf(node: TraceTree): string[] {
  const { duration_seconds, rolled_up } = node
  const { tokens_out, cost_usd, turns } = rolled_up
  const tokensIn = sumTokensIn(rolled_up)
  return [
    statusOf(node),
    duration_seconds === null ? '' : durationText(duration_seconds),
    tokensIn === null ? '' : amountText(tokensIn),
    tokens_out === null ? '' : amountText(tokens_out),
    cost_usd === null ? '' : costText(cost_usd),
    String(turns ?? ''),
  ]
}

/** To a reader, work that was not accepted has failed. */
export function statusOf({ status, rejection }: TraceTree): TraceTree['status'] {
  return rejection ? 'failed' : status
}

/** For a row of the tree. */
export function labelOf(node: TraceTree): string {
  if (!node.omitted) return titleOf(node)
  const { nodes, errors } = node.omitted
  const withErrors = errors > 0 ? `, with ${count(errors, 'error')}` : ''
  return `${titleOf(node)} [${nodes} more below${withErrors}]`
}

export function titleOf(node: TraceTree): string {
  const outcome = node.rejection?.code ?? node.outcome
  const isNews = outcome && outcome !== node.status && outcome !== 'passed'
  return isNews ? `${nameOf(node)} (${outcome})` : nameOf(node)
}

export function nameOf({ id, kind, metadata }: TraceTree): string {
  const { operation, command, worker, model, check } = metadata
  const labels: Record<string, string> = {
    run: `${operation ?? command} ${id}`,
    'worker-run': `${worker} on ${model} ${id}`,
    'worker-round': `round ${id.split('.').at(-1)}`,
  }
  return labels[kind] ?? (check ? `check: ${check}` : `${kind} ${id}`)
}

export function durationText(seconds: number): string {
  if (seconds < 59.95) return `${seconds.toFixed(1)}s`
  const whole = Math.round(seconds)
  const [minutes, hours] = [Math.floor(whole / 60), Math.floor(whole / 3600)]
  if (hours === 0) return `${minutes}m ${whole % 60}s`
  return hours < 48 ? `${hours}h ${minutes % 60}m` : `${Math.floor(hours / 24)}d ${hours % 24}h`
}

/** Tokens read from or written to a cache count as in. */
export function sumTokensIn({ tokens_in, tokens_cache_read, tokens_cache_write }: RolledUp) {
  const inputs = [tokens_in, tokens_cache_read, tokens_cache_write].filter((each) => each !== null)
  return inputs.length === 0 ? null : sum(inputs)
}

export function costText(usd: number): string {
  return `$${usd.toFixed(usd < 0.1 ? 4 : 2)}`
}

export function amountText(amount: number): string {
  if (amount < 10_000) return `${amount}`
  return amount < 999_500 ? `${Math.round(amount / 1000)}k` : `${(amount / 1e6).toFixed(1)}M`
}
