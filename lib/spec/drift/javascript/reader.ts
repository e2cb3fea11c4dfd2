import { parentOf } from '../../../base/files/paths.ts'
import type { WrittenImport } from '../codebase/imports.ts'
import { memoize, pathFrom } from '../codebase/lookup.ts'
import type { LanguageReader } from '../codebase/reader.ts'
import { splitSpecifier } from './packages.ts'
import { Resolver } from './resolver.ts'
import { scanJavascript } from './scan.ts'

const WITH_JSX = /\.(?:js|[jt]sx)$/
const COMPONENT = /\.(?:vue|svelte|astro)$/
const SCRIPT =
  /<!--[\s\S]*?-->|(?:^---\n([\s\S]*?)\n---)|<script\b(?:"[^"]*"|[^">])*(?<!\/)>([\s\S]*?)<\/script/dg

export const javascriptReader: LanguageReader<WrittenImport[]> = {
  scan: (text, extension) =>
    scanJavascript(COMPONENT.test(extension) ? scriptsOf(text) : text, WITH_JSX.test(extension)),
  manifests: /\.json$|(?:^|\/)pnpm-workspace\.yaml$/,
  createResolver(codebase) {
    const resolver = new Resolver(codebase)
    const targetsIn = memoize((folder) => memoize((name) => resolver.resolve(folder, name)))
    return (from, scan) =>
      scan.map(({ isComputed, ...written }) => {
        const target = isComputed ? 'computed' : targetsIn(parentOf(from))(written.specifier)
        const outside = target === 'external' && { package: splitSpecifier(written.specifier).name }
        const isMissing = target === 'not_found' && written.specifier.startsWith('.')
        const places = isMissing ? [pathFrom(parentOf(from), written.specifier)] : undefined
        return { ...written, from, target, places, ...outside }
      })
  },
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
