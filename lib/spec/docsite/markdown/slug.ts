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
  let id = wanted
  for (let number = 1; taken.has(id); number++) id = `${wanted}-${number}`
  taken.add(id)
  return id
}
