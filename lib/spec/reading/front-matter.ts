/** A `---` followed by a blank line is a horizontal rule, not the start of front matter. */
const FRONT_MATTER = /^---[ \t]*(?!\n\n)(?=\n).*?\n(?:---|\.\.\.)[ \t]*(?=\n|$)/s

/** Replaces the front matter with blank lines, so that all other lines keep their numbers. */
export function withoutFrontMatter(text: string): string {
  return text.replace(FRONT_MATTER, (matter) => matter.replace(/[^\n]+/g, ''))
}
