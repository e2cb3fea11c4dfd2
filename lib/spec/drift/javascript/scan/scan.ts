import { Lines } from '../../../../base/text/lines.ts'
import { STYLESHEET } from '../../codebase/languages.ts'
import { scanComponent } from './component.ts'
import type { Found, ScannedImport } from './found.ts'
import { scanMdx } from './mdx.ts'
import { scanScript } from './script.ts'
import { scanStylesheet } from './stylesheet.ts'

/** No path is this long, and following one takes time that grows with the square of its length. */
const LONGEST_SPECIFIER = 400

/** Finds the imports of a script, component or stylesheet, in the order in which they are written. */
export function scanWebFile(text: string, extension: string): ScannedImport[] {
  const lines = new Lines(text)
  return findImports(text, extension)
    .sort((left, right) => left.offset - right.offset)
    .map(({ offset, specifier, prefix, ...rest }) => ({
      ...rest,
      specifier: specifier.slice(0, LONGEST_SPECIFIER),
      ...(prefix && { prefix: prefix.slice(0, LONGEST_SPECIFIER) }),
      ...lines.positionAt(offset),
    }))
}

function findImports(text: string, extension: string): Found[] {
  if (/^\.(?:vue|svelte|astro)$/.test(extension)) return scanComponent(text, extension)
  if (extension === '.mdx') return scanMdx(text)
  if (STYLESHEET.test(extension)) return scanStylesheet(text)
  const jsx = /^\.(?:js|[jt]sx)$/.test(extension)
  return scanScript(text, { jsx, jsdoc: extension.includes('js') })
}
