const FIXTURES =
  /(?:^|\/)(?:(?:[^/]{0,80}[-_.])?fixtures?(?:__)?|__mocks__|test[-_]?data|templates|_?vendor|third[-_]?party)\//i

/** The folder around `path` that holds input for a test or a generator, or other people's code. */
export function findFixtureFolder(path: string): string | undefined {
  const match = FIXTURES.exec(path)
  return match ? path.slice(0, match.index + match[0].length) : undefined
}
