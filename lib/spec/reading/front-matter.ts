/** A rule with a blank line under it is a rule, and opens no front matter. */
const FRONT_MATTER = /^---[ \t]*(?!\n\n)(?=\n).*?\n(?:---|\.\.\.)[ \t]*(?=\n|$)/s

/** Leaves its lines blank, so that the reader and the docsite give all others the same numbers. */
export function withoutFrontMatter(text: string): string {
  return text.replace(FRONT_MATTER, (matter) => matter.replace(/[^\n]+/g, ''))
}
