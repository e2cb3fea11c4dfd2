import type { Usage } from '#schemas/trace'
import { jsonOrUndefined } from '../../base/json/json.ts'
import { sumUsage } from '../../kernel/records/usage.ts'

interface TranscriptEntry {
  type?: string
  totalCostUSD?: number
  message?: { id: string; model?: string; usage?: Record<string, number | undefined> }
}

/** Adds up the tokens and cost in a Claude Code transcript. A truncated line is skipped. */
export function countUsage(transcript: Buffer): Usage {
  // A reply has one line per content block, each with the usage so far, so keep only the last.
  const replies = new Map<string, Partial<Usage>>()
  // A running total that includes the subagents, written when the session's process ends.
  let cost_usd: number | undefined
  for (const line of splitLines(transcript)) {
    const { type, message, totalCostUSD } = (jsonOrUndefined(line) ?? {}) as TranscriptEntry
    if (type === 'cost-state') cost_usd = totalCostUSD
    // Claude Code logs its own errors as replies from a model named "<synthetic>".
    if (type !== 'assistant' || !message?.usage || message.model === '<synthetic>') continue
    replies.set(message.id, {
      tokens_in: message.usage.input_tokens,
      tokens_out: message.usage.output_tokens,
      tokens_cache_read: message.usage.cache_read_input_tokens,
      tokens_cache_write: message.usage.cache_creation_input_tokens,
      turns: 1,
    })
  }
  return sumUsage([...replies.values(), { cost_usd }])
}

/** Decodes one line at a time, because a long transcript can exceed the maximum string length. */
function* splitLines(bytes: Buffer): Generator<string> {
  for (let start = 0; start < bytes.length; ) {
    const end = bytes.indexOf('\n', start) + 1 || bytes.length
    yield bytes.toString('utf8', start, end)
    start = end
  }
}
