import type { Options } from './tsconfig.ts'

/** The entry of `paths` that TypeScript picks: the exact one, else that with the longest prefix. */
export function aliasFor({ paths }: Options, specifier: string) {
  const exact = paths.find(({ pattern }) => pattern === specifier)
  if (exact) return { ...exact, prefix: specifier }
  const matches = paths.flatMap(({ pattern, targets }) => {
    const [prefix = '', suffix] = pattern.split('*')
    const rest = specifier.slice(prefix.length)
    if (suffix === undefined || !specifier.startsWith(prefix) || !rest.endsWith(suffix)) return []
    const middle = rest.slice(0, rest.length - suffix.length)
    return { prefix, targets: targets.map((target) => target.replace('*', () => middle)) }
  })
  return matches.sort((left, right) => right.prefix.length - left.prefix.length)[0]
}

/** The same path in each of the folders that `rootDirs` merges into one. */
export function pathsInRootDirs({ rootDirs }: Options, path: string): string[] {
  return rootDirs
    .filter((root) => path.startsWith(root))
    .flatMap((root) => rootDirs.map((other) => other + path.slice(root.length)))
}
