/** The patch format of OpenAI's models, which Codex, opencode and Copilot accept. */

export interface FileEdit {
  /** As the agent wrote it. */
  path: string
  /** It deletes the file, or moves it away. For a link, that concerns the link and not its target. */
  removes?: boolean
  /** The file's text after the edit. Undefined if that cannot be told for certain. */
  apply(text: string): string | undefined
}

/** The agents trim a line before they look for these. Taking a line of context for one only refuses more. */
const HEADING = /^\s*\*\*\* (Add File|Update File|Delete File|Move to):\s*(\S.*?)\s*$/
const END = /^\s*\*\*\* End (?:Patch|of File)\s*$/

export function readPatch(patch: string): FileEdit[] {
  const sections: { action: string; path: string; lines: string[] }[] = []
  for (const line of patch.trimEnd().split(/\r?\n/)) {
    const [, action, path] = HEADING.exec(line) ?? []
    if (action && path) sections.push({ action, path, lines: [] })
    else if (!END.test(line)) sections.at(-1)?.lines.push(line)
  }
  return sections.map(({ action, path, lines }, index): FileEdit => {
    if (action === 'Delete File' || sections[index + 1]?.action === 'Move to') {
      return { path, removes: true, apply: () => '' }
    }
    if (action === 'Update File') return { path, apply: (text) => applyHunks(text, lines) }
    const added = action === 'Add File' ? sideOf(lines, '+') : undefined
    return { path, apply: () => added }
  })
}

/** Undefined unless `old` is in `text` exactly once. Where it is not, the agents guess. */
export function replaceOnce(text: string, old: string, replacement: string): string | undefined {
  const at = text.indexOf(old)
  if (at < 0 || at !== text.lastIndexOf(old)) return undefined
  return text.slice(0, at) + replacement + text.slice(at + old.length)
}

function applyHunks(text: string, lines: string[]): string | undefined {
  const hunks: string[][] = [[]]
  for (const line of lines) {
    if (line.startsWith('@@')) hunks.push([])
    else hunks.at(-1)?.push(line)
  }
  // With a line end on each side, only whole lines match.
  let result: string | undefined = `\n${text.replace(/\n?$/, '\n')}`
  for (const hunk of hunks.filter(({ length }) => length > 0)) {
    result &&= replaceOnce(result, `\n${sideOf(hunk, '-')}`, `\n${sideOf(hunk, '+')}`)
  }
  return result?.slice(1)
}

function sideOf(lines: string[], sign: '+' | '-'): string {
  return lines
    .filter((line) => ['', ' ', sign].includes(line.charAt(0)))
    .map((line) => `${line.slice(1)}\n`)
    .join('')
}
