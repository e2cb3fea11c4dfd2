/** The aliases that a package's bundler or framework defines. Its configuration is code, and is never run. */
import { nameOf } from '../../../base/files/paths.ts'
import type { Codebase } from '../codebase/codebase.ts'
import { pathFrom } from '../codebase/lookup.ts'
import { type Alias, folderAliases } from './aliases.ts'
import { type CodeToken, expressionAt, literalOf, tokenizeUpTo } from './scan/tokens.ts'

export const BUNDLER_CONFIG =
  /(?:^|\/)(?:(?:vite|vitest|webpack|rspack|rsbuild|rollup|svelte|nuxt|astro|vue|next|babel|craco)(?:\.\w+)?\.config(?:\.\w+)?\.[cm]?[jt]s|\.babelrc)$/

const LARGEST_CONFIG = 100_000
const LONGEST_ENTRY = 100

/** What a dependency on one of these frameworks implies: each alias, and its folders in the package. */
const CONVENTIONS: Record<string, Record<string, string[]>> = {
  '@sveltejs/kit': { $lib: ['src/lib'] },
  '@vue/cli-service': { '@': ['src'] },
  '@docusaurus/core': { '@site': ['.'], '@theme': ['src/theme'] },
  nuxt: {
    ...{ '~': ['app', '.', 'src'], '@': ['app', '.', 'src'] },
    ...{ '~~': ['.'], '@@': ['.'], '#shared': ['shared'], '#server': ['server'] },
  },
  parcel: { '~': ['.'] },
}

/** Modules that frameworks and their plugins make up, and that have no file in the project. */
export const VIRTUAL_MODULE =
  /^(?:\$(?:app|env)\/|\$service-worker$|#(?:app|build|components|head|imports|internal)(?:\/|$)|~icons\/|~pages$|@(?:theme|theme-original|theme-init|generated|docusaurus)\/|\/?@vite\/|uno\.css$)/

export function listBundlerAliases(
  codebase: Codebase,
  home: string,
  dependsOn: (name: string) => boolean,
): Alias[] {
  const configured = codebase
    .filesIn(home)
    .filter((path) => BUNDLER_CONFIG.test(nameOf(path)))
    .flatMap((path) => findAliases(codebase.tree.content(path).toString('utf8', 0, LARGEST_CONFIG)))
  const implied = Object.entries(CONVENTIONS)
    .filter(([framework]) => dependsOn(framework))
    .flatMap(([, aliases]) => Object.entries(aliases))
  return [...configured, ...implied].flatMap(([name, paths]) =>
    folderAliases(
      name.replace(/\/\*?$|(?<=.)\$$/, ''),
      ...paths.map((path) => pathFrom(home, path.replace(/\/\*$/, ''))),
    ),
  )
}

/**
 * Reads `alias: { name: … }` and `alias: [{ find, replacement }]`. The strings in a value, as in
 * `resolve(__dirname, 'src')`, are taken for a path from the configuration's folder.
 */
function findAliases(text: string): [name: string, paths: string[]][] {
  if (!text.includes('alias')) return []
  const { tokens } = tokenizeUpTo(text, text.length, false)
  const keyOf = (token?: CodeToken) => literalOf(token) ?? token?.value
  const pathAt = (start: number) => {
    const parts = expressionAt(tokens, start, LONGEST_ENTRY).flatMap((token) =>
      token.type === 'TemplateTail' ? token.value.slice(1, -1) : (literalOf(token) ?? []),
    )
    return parts.length > 0 ? [parts.join('/')] : []
  }
  const found: [string, string[]][] = []
  let end = 0
  for (const [at, token] of tokens.entries()) {
    const next = (distance: number) => tokens[at + distance]?.value ?? ''
    if (next(1) !== ':' && next(1) !== '=') continue
    const [key = '', name] = [keyOf(token), literalOf(tokens[at + 2])]
    if (at >= end) {
      if (/^alias(?:es)?$/.test(key))
        end =
          at + 2 + expressionAt(tokens, at + 2, /^[[{]$/.test(next(2)) ? tokens.length : 0).length
    } else if (key === 'find' && name && next(4) === 'replacement')
      found.push([name, pathAt(at + 6)])
    else if (key !== 'find' && key !== 'replacement' && /^[{,]$/.test(next(-1)))
      found.push([key, pathAt(at + 2)])
  }
  return found
}
