import { split } from 'shlex'
import { withHome } from '../../base/process/environment.ts'

/** Stands for the cursor, so that a line which ends in a space ends in an empty word. */
const CURSOR = '\0'

export interface Line {
  /** The whole words after the program's name, without `--root DIR`. */
  words: string[]
  /** What has been typed of the word at the cursor. */
  partial: string
  root?: string
}

/** Reads a command line up to the cursor. Each shell would split it in its own way. */
export function readLine(text: string): Line {
  const all = splitUnfinished(text.replaceAll('\\\n', '') + CURSOR)
  const partial = all.pop()?.slice(0, -CURSOR.length) ?? ''
  const words = all.slice(all.findIndex((word) => !/^\w+=/.test(word)) + 1)
  const at = words.findIndex((word) => /^--(?:root(?:=.*)?)?$/.test(word))
  const flag = words[at]
  if (flag?.startsWith('--root=')) {
    return { words: words.toSpliced(at, 1), partial, root: withHome(flag.slice('--root='.length)) }
  }
  const root = flag === '--root' ? words[at + 1] : undefined
  if (root === undefined) return { words, partial }
  return { words: words.toSpliced(at, 2), partial, root: withHome(root) }
}

function splitUnfinished(text: string): string[] {
  for (const openQuote of ['', '"', "'"]) {
    try {
      return split(text + openQuote)
    } catch {}
  }
  return []
}
