import type { LanguageReader } from './codebase/reader.ts'

// biome-ignore lint/suspicious/noExplicitAny: each reader has a scan of its own shape
type AnyReader = LanguageReader<any>

/** The languages whose imports are read, by their names in codebase/languages.ts. Each loads on first use. */
export const READERS: Record<string, () => Promise<AnyReader>> = {
  go: async () => (await import('./go/reader.ts')).goReader,
  java: async () => (await import('./java/reader.ts')).javaReader,
  rust: async () => (await import('./rust/reader.ts')).rustReader,
  javascript: async () => (await import('./javascript/reader.ts')).javascriptReader,
  python: async () => (await import('./python/reader.ts')).pythonReader,
}
