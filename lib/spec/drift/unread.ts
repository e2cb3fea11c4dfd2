import { extname } from 'node:path'
import type { UnreadFiles } from '#schemas/drift'
import { groupBy } from '../../base/collections.ts'
import type { Codebase } from './codebase/codebase.ts'
import { languageOf } from './codebase/languages.ts'

/** Source that can load other source, besides that of the languages in codebase/languages.ts. */
const OTHER_SOURCE = new Set(
  `ada adb coffee cr d elm f90 gleam gjs gts hx ipynb lisp marko nim proto ps1 psm1 purs pxd pyx
  re res rkt scm sol sv tcl tf v vhd`
    .split(/\s+/)
    .map((extension) => `.${extension}`),
)

const SHELL_SCRIPT = /\.(?:sh|bash|zsh)$/
/** The argument of a `source` or `.` command. */
const LOADED_SCRIPT = /(?:^|[;&|]|\b(?:then|do|else) )[ \t]{0,80}(?:source|\.)[ \t]+"?(\S{1,200})/gm
const OUTSIDE_SCRIPT = /^(?:[/~<]|\$\{?HOME\b)|\bactivate\b|\.env\b/

/**
 * The bound source files in a language that is not among `read`, by extension, and each file that a
 * reader gave up on.
 */
export async function findUnreadFiles(codebase: Codebase, read: Set<string>) {
  const bound = codebase.files.filter((path) => codebase.isBound(path))
  await codebase.tree.prefetch(bound.filter((path) => SHELL_SCRIPT.test(path)))
  const isUnread = (path: string) => {
    const language = languageOf(path)
    if (language) return !read.has(language)
    // A script that loads no other has no imports to miss.
    if (SHELL_SCRIPT.test(path)) return loadsOwnScript(codebase.tree.content(path).toString())
    return OTHER_SOURCE.has(extname(path))
  }
  const byKind = [...groupBy(bound.filter(isUnread), kindOf)].map(([name, paths]) => ({
    name,
    files: paths.length,
    path: paths[0] as string,
    reason: 'drift cannot read this language',
  }))
  const byPath = [...groupBy(codebase.notes, ({ path }) => path)].map(([path, notes]) => ({
    name: path,
    files: 1,
    path,
    reason: notes.map(({ message }) => message).join('; '),
  }))
  return [...byKind, ...byPath] satisfies UnreadFiles[]
}

/** The name under which all files of this one's language are listed. */
export function kindOf(path: string): string {
  return `*${extname(path)}`
}

function loadsOwnScript(script: string): boolean {
  return [...script.matchAll(LOADED_SCRIPT)].some(([, path = '']) => !OUTSIDE_SCRIPT.test(path))
}
