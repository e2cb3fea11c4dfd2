import { usageError } from '../../base/errors/refusal.ts'
import { digest } from '../../base/files/digest.ts'

/** The shard depends only on the check's id, so that every machine agrees, and a check stays in its shard when others come and go. */
export function inShard(shard: string | undefined): (id: string) => boolean {
  if (shard === undefined) return () => true
  const [, index = 0, count = 0] = (/^\s*(\d+)\s*\/\s*(\d+)\s*$/.exec(shard) ?? []).map(Number)
  if (index < 1 || index > count) {
    throw usageError(`--shard takes I/N with I from 1 to N, not "${shard}"`, 'Write it like 1/4.')
  }
  return (id) => Number.parseInt(digest(id).slice(-8), 16) % count === index - 1
}
