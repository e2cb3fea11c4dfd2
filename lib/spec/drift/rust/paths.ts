import type { Code } from '../../tests/code/code.ts'

export interface UseLeaf {
  /** The name that it brings into scope, or `*`. */
  name: string
  path: string[]
  /** Its first token. */
  at: number
}

const LONGEST_PATH = 50
/** One of these may stand before a path that starts with `::`. */
const KEYWORD = /^(?:as|const|dyn|else|for|if|impl|in|let|match|move|mut|return|where|while)$/

/** Reads a path in an expression or a type, up to its first type. It is empty if it can name no module. */
export function readPath(code: Code, from: number): { path: string[]; end: number } {
  const isGlobal = code.word(from) === '::'
  if (!isGlobal && (!isName(code, from) || KEYWORD.test(code.word(from)))) {
    return { path: [], end: from + 1 }
  }
  const names: string[] = isGlobal ? [''] : [nameAt(code, from)]
  let end = isGlobal ? from : from + 1
  for (; code.word(end) === '::' && isName(code, end + 1); end += 2)
    names.push(nameAt(code, end + 1))

  // `<T as Trait>::name` and `value.name::<T>()` name members.
  const previous = code.word(from - 1)
  const isMember = isGlobal
    ? /^[>)]$/.test(previous) && code.endOf(from - 1) === code.startOf(from)
    : previous === '.' && code.word(from - 2) !== '.'
  const last = names.findIndex((name) => /^[\p{Lu}$]/u.test(name))
  const length = last < 0 ? LONGEST_PATH : names[last]?.startsWith('$') ? last : last + 1
  return { path: isMember ? [] : names.slice(0, length), end }
}

/** Reads what follows `use`, such as `a::{self, b::*, c as d}`. */
export function readUseTree(code: Code, from: number): { leaves: UseLeaf[]; end: number } {
  const leaves: UseLeaf[] = []
  const prefixes: string[][] = []
  let [path, start]: [string[], number] = [[], from]
  const addLeaf = (alias?: string) => {
    const whole = path.length > 1 && path.at(-1) === 'self' ? path.slice(0, -1) : path
    if (path.length > (prefixes.at(-1)?.length ?? 0) || alias === '*') {
      leaves.push({ name: alias ?? whole.at(-1) ?? '', path: whole, at: start })
    }
    path = []
  }
  let at = from
  for (; at < code.length && path.length < LONGEST_PATH && prefixes.length < LONGEST_PATH; at++) {
    const word = code.word(at)
    if (word === '::') {
      if (path.length === 0) path = ['']
    } else if (word === '{') {
      prefixes.push(path)
      start = at + 1
    } else if (word === ',' && prefixes.length > 0) {
      addLeaf()
      ;[path, start] = [prefixes.at(-1) ?? [], at + 1]
    } else if (word === '}' && prefixes.length > 0) {
      addLeaf()
      prefixes.pop()
    } else if (word === '*') addLeaf('*')
    else if (word === 'as') addLeaf(nameAt(code, ++at))
    else if (isName(code, at) && (at === start || code.word(at - 1) === '::')) {
      path = [...path, nameAt(code, at)]
    } else break
  }
  addLeaf()
  return { leaves, end: at }
}

export function isName(code: Code, at: number): boolean {
  return code.isName(at) || (code.word(at).startsWith('r#') && !code.isString(at))
}

/** `r#type` is the name `type`, and in a macro `$crate` is the crate that defines it. */
export function nameAt(code: Code, at: number): string {
  const word = code.word(at)
  if (word === '$crate') return 'crate'
  return word.startsWith('r#') ? word.slice(2) : word
}
