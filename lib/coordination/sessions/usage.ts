import type { Usage } from '#schemas/trace'
import { jsonOrUndefined } from '../../base/json/json.ts'
import { sumUsage } from '../../kernel/records/usage.ts'

interface TranscriptEntry {
  type?: string
  totalCostUSD?: number
  message?: { id: string; model?: string; usage?: Record<string, number | undefined> }
}

/** What one of Claude Code's transcripts has used. A line that was cut short counts for nothing. */
export function countUsage(transcript: Buffer): Usage {
  // A reply takes a line for each of its blocks, and each repeats its usage so far.
  const replies = new Map<string, Partial<Usage>>()
  // A running total that includes the subagents, written when the session's process ends.
  let cost_usd: number | undefined
  for (const line of splitLines(transcript)) {
    const { type, message, totalCostUSD } = (jsonOrUndefined(line) ?? {}) as TranscriptEntry
    if (type === 'cost-state') cost_usd = totalCostUSD
    // Claude Code words its own errors as replies of a model called "<synthetic>".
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

/** One at a time, since a long session's transcript can be too large for a string. */
function* splitLines(bytes: Buffer): Generator<string> {
  for (let start = 0; start < bytes.length; ) {
    const end = bytes.indexOf('\n', start) + 1 || bytes.length
    yield bytes.toString('utf8', start, end)
    start = end
  }
}
