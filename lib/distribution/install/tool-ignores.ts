/** Tells the project's formatters, linters and packer to leave Concorde's files alone. */
import { join } from 'node:path'
import { parse } from 'jsonc-parser'
import { isFile, readIfPresent, statIfPresent } from '../../base/files/files.ts'
import { isDirectoryEntry, withoutSlash } from '../../base/files/paths.ts'
import {
  createJsonListEdit,
  createRuleLinesEdit,
  createYamlListEdit,
  type JsonListSpec,
} from './ignore-lists.ts'
import type { UserFileEdit } from './user-files.ts'

interface Tool {
  /** The first of these that exists is edited. */
  files: string[]
  /** Without any of them, the first is created if `isUsed`. */
  isUsed?(root: string): boolean
  createEdit(path: string, ignored: string[], root: string): UserFileEdit
}

const withEndings = (stem: string, endings: string) => endings.split(' ').map((end) => stem + end)

const PRETTIER_SETTINGS = [
  ...withEndings('.prettierrc', ' .json .json5 .yaml .yml .toml .js .cjs .mjs .ts'),
  ...withEndings('prettier.config', '.js .cjs .mjs .ts'),
]
const MARKDOWNLINT_SETTINGS = withEndings('.markdownlint', 'rc .json .jsonc .yaml .yml')
const CLI2_SETTINGS = withEndings('.markdownlint-cli2', '.jsonc .yaml .cjs .mjs')

const createGitStyleEdit = (path: string, ignored: string[]) =>
  createRuleLinesEdit(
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

/** The longest line that the project's formatter allows. */
export function readLineWidth(root: string): number {
  const texts = ['biome.json', 'biome.jsonc', ...PRETTIER_SETTINGS, 'package.json', '.editorconfig']
    .filter((name) => hasAny(root, [name]))
    .map((name) => `${readIfPresent(join(root, name))}`)
  const [, width = 80] = /(?:lineWidth|printWidth|max_line_length)\W+(\d+)/.exec(texts.join()) ?? []
  return Number(width)
}

const TOOLS: Tool[] = [
  { files: ['.prettierignore'], isUsed: usesPrettier, createEdit: createGitStyleEdit },
  {
    files: ['.markdownlintignore'],
    isUsed: (root) =>
      mentions(root, /\bmarkdownlint(?!-cli2)/) ||
      (hasAny(root, MARKDOWNLINT_SETTINGS) && !mentions(root, /markdownlint-cli2/)),
    createEdit: createGitStyleEdit,
  },
  {
    files: ['.markdownlint-cli2.jsonc'],
    // A new file would hide the settings in any of the others.
    isUsed: (root) => mentions(root, /markdownlint-cli2/) && !hasAny(root, CLI2_SETTINGS),
    createEdit: (path, ignored) =>
      createJsonListEdit(path, () => ({ field: ['ignores'], rules: asGlobs(ignored) })),
  },
  {
    files: ['.markdownlint-cli2.yaml'],
    createEdit: (path, ignored) => createYamlListEdit(path, 'ignores', asGlobs(ignored)),
  },
  {
    files: ['biome.json', 'biome.jsonc'],
    createEdit: (path, ignored, root) =>
      createJsonListEdit(path, (text) => describeBiomeList(text, root, ignored)),
  },
  {
    files: ['dprint.json', 'dprint.jsonc', '.dprint.json', '.dprint.jsonc'],
    createEdit: (path, ignored) =>
      createJsonListEdit(path, () => ({ field: ['excludes'], rules: asGlobs(ignored) })),
  },
  // Never created: npm would then stop reading .gitignore, and publish what that keeps out.
  { files: ['.npmignore'], createEdit: createGitStyleEdit },
]

/** One for each tool that the project uses. `ignored` are project paths, or start with `*`. */
export function listToolIgnoreEdits(root: string, ignored: string[]): UserFileEdit[] {
  return TOOLS.flatMap(({ files, isUsed, createEdit }) => {
    const path = files.find((each) => hasAny(root, [each])) ?? (isUsed?.(root) && files[0])
    // A link often leads to .gitignore, where these rules would hide the Specs from Git.
    const isPlain = path && (statIfPresent(join(root, path))?.isFile() ?? true)
    return isPlain ? createEdit(path, ignored, root) : []
  })
}

/** Biome 1 has a list of what to ignore. Biome 2 has one of what to take, with exceptions. */
function describeBiomeList(text: string, root: string, ignored: string[]): JsonListSpec {
  const { $schema = '', files, formatter, organizeImports } = parse(text) ?? {}
  const isVersion1 =
    /\/1\.\d+\.\d+\//.test($schema) ||
    Boolean(files?.ignore ?? files?.include ?? organizeImports) ||
    mentions(root, /"@biomejs\/biome": *"[~^]?1\./)
  const globs = ignored.map((each) => withoutSlash(each).replace(/^\*/, '**/*'))
  const layout = { lineWidth: formatter?.lineWidth, indent: '\t' }
  if (isVersion1) return { field: ['files', 'ignore'], rules: globs.map(anchorAtRoot), ...layout }
  const rules = globs.map((glob) => `!${glob}`)
  return { field: ['files', 'includes'], rules, implied: ['**'], ...layout }
}

/** Biome 1 would match it in any folder. */
function anchorAtRoot(glob: string): string {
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
