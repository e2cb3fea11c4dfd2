/** Tells the Git commands that only answer a question from those that may change the project. */

/** `query` can be remembered. After `change`, no answer holds any more. `none` is neither. */
export type Effect = 'query' | 'none' | 'change'

const QUERIES = new Set([
  ...['check-ignore', 'diff', 'diff-index', 'diff-tree', 'for-each-ref', 'ls-files', 'ls-tree'],
  ...['merge-base', 'rev-list', 'rev-parse', 'status'],
])

/** These only read too, but their answers are large or are asked for once. */
const READERS = new Set(['cat-file', 'check-ref-format', 'grep', 'hash-object', 'log', 'var'])

const INDEX_WRITERS = new Set(['add', 'read-tree', 'update-index', 'write-tree'])

/** A command that is not listed here counts as a change. */
export function effectOf(args: string[], env: Record<string, string> = {}): Effect {
  const start = args.findIndex((word, index) => !word.startsWith('-') && args[index - 1] !== '-c')
  const [command = '', ...rest] = args.slice(start)
  // Another index or Git folder is a temporary one, which may change at any time.
  const isElsewhere = 'GIT_INDEX_FILE' in env || 'GIT_DIR' in env
  if (QUERIES.has(command) || readsValues(command, rest)) return isElsewhere ? 'none' : 'query'
  return READERS.has(command) || (isElsewhere && INDEX_WRITERS.has(command)) ? 'none' : 'change'
}

/** With a second word, or with a flag such as `--unset`, these two would write. */
function readsValues(command: string, words: string[]): boolean {
  if (command === 'config' && words.some((word) => /^--(?:list|get-regexp)$/.test(word)))
    return true
  const others = words.filter((word) => !/^(?:--type=\w+|--quiet|-z)$/.test(word))
  return ['config', 'symbolic-ref'].includes(command) && others.length === 1
}
