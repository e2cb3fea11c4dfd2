/** Tells the project's formatters, linters and packer to leave Concorde's files alone. */
import { join } from 'node:path'
import { parse } from 'jsonc-parser'
import { isFile, readIfPresent, statIfPresent } from '../../base/files/files.ts'
import { isDirectoryEntry, withoutSlash } from '../../base/files/paths.ts'
import type { Amendment } from './amendment.ts'
import { jsonList, type ListPlace, ruleLines, yamlList } from './ignore-lists.ts'

interface Tool {
  /** The first of these that exists is amended. */
  files: string[]
  /** Without any of them, the first is created if `isUsed`. */
  isUsed?(root: string): boolean
  amendment(path: string, ignored: string[], root: string): Amendment
}

const settingsOf = (stem: string, endings: string) => endings.split(' ').map((end) => stem + end)

const PRETTIER_SETTINGS = [
  ...settingsOf('.prettierrc', ' .json .json5 .yaml .yml .toml .js .cjs .mjs .ts'),
  ...settingsOf('prettier.config', '.js .cjs .mjs .ts'),
]
const MARKDOWNLINT_SETTINGS = settingsOf('.markdownlint', 'rc .json .jsonc .yaml .yml')
const CLI2_SETTINGS = settingsOf('.markdownlint-cli2', '.jsonc .yaml .cjs .mjs')

const inGitStyle = (path: string, ignored: string[]) =>
  ruleLines(
    path,
    ignored.map((each) => (each.startsWith('*') ? each : `/${each}`)),
  )
const asGlobs = (ignored: string[]) =>
  ignored.map((each) => (isDirectoryEntry(each) ? `${each}**` : each.replace(/^\*/, '**/*')))

export function usesPrettier(root: string): boolean {
  return hasAny(root, ['.prettierignore', ...PRETTIER_SETTINGS]) || mentions(root, /\bprettier\b/)
}

export function usesMarkdownlint(root: string): boolean {
  const files = ['.markdownlintignore', ...MARKDOWNLINT_SETTINGS, ...CLI2_SETTINGS]
  return hasAny(root, files) || mentions(root, /\bmarkdownlint\b/)
}

const TOOLS: Tool[] = [
  { files: ['.prettierignore'], isUsed: usesPrettier, amendment: inGitStyle },
  {
    files: ['.markdownlintignore'],
    isUsed: (root) =>
      mentions(root, /\bmarkdownlint(?!-cli2)/) ||
      (hasAny(root, MARKDOWNLINT_SETTINGS) && !mentions(root, /markdownlint-cli2/)),
    amendment: inGitStyle,
  },
  {
    files: ['.markdownlint-cli2.jsonc'],
    // A new file would hide the settings in any of the others.
    isUsed: (root) => mentions(root, /markdownlint-cli2/) && !hasAny(root, CLI2_SETTINGS),
    amendment: (path, ignored) =>
      jsonList(path, () => ({ field: ['ignores'], rules: asGlobs(ignored) })),
  },
  {
    files: ['.markdownlint-cli2.yaml'],
    amendment: (path, ignored) => yamlList(path, 'ignores', asGlobs(ignored)),
  },
  {
    files: ['biome.json', 'biome.jsonc'],
    amendment: (path, ignored, root) => jsonList(path, (text) => biomePlace(text, root, ignored)),
  },
  {
    files: ['dprint.json', 'dprint.jsonc', '.dprint.json', '.dprint.jsonc'],
    amendment: (path, ignored) =>
      jsonList(path, () => ({ field: ['excludes'], rules: asGlobs(ignored) })),
  },
  // Never created: npm would then stop reading .gitignore, and publish what that keeps out.
  { files: ['.npmignore'], amendment: inGitStyle },
]

/** One for each tool that the project uses. `ignored` are project paths, or start with `*`. */
export function toolIgnores(root: string, ignored: string[]): Amendment[] {
  return TOOLS.flatMap(({ files, isUsed, amendment }) => {
    const path = files.find((each) => hasAny(root, [each])) ?? (isUsed?.(root) && files[0])
    // A link often leads to .gitignore, where these rules would hide the Specs from Git.
    const isPlain = path && (statIfPresent(join(root, path))?.isFile() ?? true)
    return isPlain ? amendment(path, ignored, root) : []
  })
}

/** Biome 1 has a list of what to ignore. Biome 2 has one of what to take, with exceptions. */
function biomePlace(text: string, root: string, ignored: string[]): ListPlace {
  const { $schema = '', files, formatter, organizeImports } = parse(text) ?? {}
  const isFirst =
    /\/1\.\d+\.\d+\//.test($schema) ||
    Boolean(files?.ignore ?? files?.include ?? organizeImports) ||
    mentions(root, /"@biomejs\/biome": *"[~^]?1\./)
  const globs = ignored.map((each) => withoutSlash(each).replace(/^\*/, '**/*'))
  const layout = { lineWidth: formatter?.lineWidth, indent: '\t' }
  if (isFirst) return { field: ['files', 'ignore'], rules: globs.map(fromTop), ...layout }
  const rules = globs.map((glob) => `!${glob}`)
  return { field: ['files', 'includes'], rules, implied: ['**'], ...layout }
}

/** Biome 1 would match it in any folder. */
function fromTop(glob: string): string {
  return glob.startsWith('*') ? glob : `./${glob}`
}

function hasAny(root: string, names: string[]): boolean {
  return names.some((name) => isFile(join(root, name)))
}

/** Whether the project depends on a tool, or runs it from a script or a hook. */
function mentions(root: string, tool: RegExp): boolean {
  return ['package.json', '.pre-commit-config.yaml', 'lefthook.yml', 'Makefile']
    .filter((name) => hasAny(root, [name]))
    .some((name) => tool.test(`${readIfPresent(join(root, name))}`))
}
