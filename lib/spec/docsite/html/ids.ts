/** A heading's id as GitHub makes it, so that links which work there work here. */
export function slugOf(text: string): string {
  const words = text
    .trim()
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}\s_-]/gu, '')
  return words.replace(/\s/g, '-') || 'section'
}

/** Takes `wanted`, or the first numbered form of it that is free. */
export function claimId(taken: Set<string>, wanted: string): string {
  const numbers = lastNumbers.get(taken) ?? new Map<string, number>()
  let number = numbers.get(wanted) ?? 0
  let id = wanted
  while (taken.has(id)) id = `${wanted}-${++number}`
  lastNumbers.set(taken, numbers.set(wanted, number))
  taken.add(id)
  return id
}

/** For each page, so that the thousandth heading of one name does not try a thousand ids. */
const lastNumbers = new WeakMap<Set<string>, Map<string, number>>()
