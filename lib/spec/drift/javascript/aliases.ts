/** A name or a pattern with one `*`, and the project paths that it stands for. */
export interface Alias {
  pattern: string
  targets: string[]
}

/**
 * The entry that TypeScript picks of `paths`, and Node of `exports`: the exact one, else that with the
 * longest prefix. `middle` is what its `*` stands for.
 */
export function pickPattern<Entry extends { pattern: string }>(entries: Entry[], name: string) {
  let best: { entry: Entry; prefix: string; middle: string } | undefined
  for (const entry of entries) {
    const { pattern } = entry
    if (pattern === name) return { entry, prefix: name, middle: '*' }
    const star = pattern.indexOf('*')
    if (star < 0 || name.length < pattern.length - 1) continue
    const [prefix, suffix] = [pattern.slice(0, star), pattern.slice(star + 1)]
    if (!name.startsWith(prefix) || !name.endsWith(suffix)) continue
    const lead = best && (star - best.prefix.length || pattern.length - best.entry.pattern.length)
    if (lead === undefined || lead > 0) {
      best = { entry, prefix, middle: name.slice(star, name.length - suffix.length) }
    }
  }
  return best
}

/** The paths that `specifier` stands for, and the fixed start of the alias that says so. */
export function applyAliases(aliases: Alias[], specifier: string) {
  const picked = pickPattern(aliases, specifier)
  if (!picked) return undefined
  const { entry, prefix, middle } = picked
  return { prefix, targets: entry.targets.map((target) => target.replace('*', () => middle)) }
}

/** A bundler's alias stands for a name, and for everything below that name. */
export function folderAliases(name: string, ...paths: string[]): Alias[] {
  const below = paths.map((path) => (path === '' || path.endsWith('/') ? `${path}*` : `${path}/*`))
  return [
    { pattern: name, targets: paths },
    { pattern: `${name}/*`, targets: below },
  ]
}
