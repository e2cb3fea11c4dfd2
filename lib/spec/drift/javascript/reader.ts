import { parentOf } from '../../../base/files/paths.ts'
import type { Codebase } from '../codebase/codebase.ts'
import type { ImportReader } from '../codebase/imports.ts'
import { memoize } from '../codebase/lookup.ts'
import { Resolver } from './resolver.ts'
import { scanJavascript } from './scan.ts'

const WITH_JSX = /\.(?:js|[jt]sx)$/
const COMPONENT = /\.(?:vue|svelte|astro)$/
const SCRIPT =
  /<!--[\s\S]*?-->|(?:^---\n([\s\S]*?)\n---)|<script\b(?:"[^"]*"|[^">])*(?<!\/)>([\s\S]*?)<\/script/dg

export function createJavascriptReader(codebase: Codebase): ImportReader {
  const resolver = new Resolver(codebase)
  const targetsIn = memoize((folder) => memoize((specifier) => resolver.resolve(folder, specifier)))
  return (from, text) => {
    const code = COMPONENT.test(from) ? scriptsOf(text) : text
    const targetOf = targetsIn(parentOf(from))
    return scanJavascript(code, WITH_JSX.test(from)).map(
      ({ specifier, line, column, isComputed }) => ({
        from,
        specifier,
        line,
        column,
        target: isComputed ? 'computed' : targetOf(specifier),
      }),
    )
  }
}

/** A component with its markup blanked out, so that its scripts keep their lines and columns. */
function scriptsOf(text: string): string {
  let code = ''
  for (const { indices } of text.matchAll(SCRIPT)) {
    const [start, end] = indices?.[1] ?? indices?.[2] ?? []
    if (start === undefined) continue
    code += text.slice(code.length, start).replace(/[^\n]/g, ' ') + text.slice(start, end)
  }
  return code
}
