/**
 * Which of the project's files a check does not get. Git ignores passwords, dumps and private notes
 * under any name, so an ignored file is hidden unless it is known to be a tool's output.
 */
import { existsSync, type Stats } from 'node:fs'
import { join } from 'node:path'
import { foldersAbove, isDirectoryEntry, isWithin, withoutSlash } from '../../base/files/paths.ts'
import { matchIgnoreRules } from '../../base/git/ignore-rules.ts'
import { listIgnoredEntries, listUntrackedFiles } from '../../base/git/list-files.ts'
import { listRegisteredSubmodules } from '../../base/git/submodules.ts'
import type { Project } from '../../base/project/project.ts'
import { looksSecret } from '../../base/secrets/secret-paths.ts'
import { PUBLIC_GIT_FILE } from './git-folder.ts'

const anyOf = (...groups: string[]) => groups.join(' ').replaceAll(' ', '|')

const OUTPUT_FOLDER = new RegExp(
  `(?:^|/)(?:${anyOf(
    'build _build dist distribution out target obj bin lib libs es esm cjs umd types coverage',
    '(?:build|dist|cmake-build)-[^/]+ [^/]+\\.(?:egg|dist)-info __pycache__ _deps deps',
    '\\.(?:next|nuxt|output|svelte-kit|astro|angular|docusaurus|contentlayer|react-router|tshy)',
    '\\.(?:build|gradle|dart_tool|stack-work|zig-cache|mypy_cache|ruff_cache)',
  )})/`,
)

/** Other people's code. Its certificates and test keys are nobody's secret. */
const PACKAGE_FOLDER = new RegExp(
  `(?:^|/)(?:${anyOf(
    'vendor node_modules bower_components site-packages __pypackages__ Pods elm-stuff',
    '\\.(?:tox|nox|eggs|pixi|yarn) \\.mvn/wrapper',
  )})/`,
)

const OUTPUT_FILE = new RegExp(
  `(?:${anyOf(
    '\\.(?:o|a|so|node|wasm|class|jar|pyc|pyd|mo|d\\.[cm]?ts|tsbuildinfo|lock)',
    '(?:^|/)(?:package-lock\\.json|pnpm-lock\\.yaml|go\\.work(?:\\.sum)?|\\.pnp\\.[\\w.]+)',
    '(?:^|/)\\.(?:(?:python|node|ruby)-version|tool-versions|nvmrc)',
    '^\\.concorde/[^/]+\\.json',
  )})$`,
)

/** A run creates some of these after Git was asked what it ignores. */
const RECORDS = /^\.concorde\/(?:cache|locks|pending|unbound|lobby|tasks|history|runs)\//

/** A compiler may write its output beside the source. */
const COMPILED_FROM: [output: RegExp, sources: string[]][] = [
  [/\.[cm]?js(?:\.map)?$/, ['.ts', '.tsx', '.mts', '.cts', '.jsx', '.coffee']],
  [/\.css(?:\.map)?$/, ['.scss', '.sass', '.less']],
  [/\.(?:c|cpp)$/, ['.pyx', '.y', '.l']],
]

export interface HiddenFiles {
  /** What Git ignores, in submodules and nested repositories too. A folder ends in a slash. */
  ignored: Set<string>
  /** Whether a file appeared after Git was asked, so that nobody knows whether Git ignores it. */
  isNew(path: string, stats: Stats): boolean
  /**
   * A folder ends in a slash. `isIgnored` is also true below an ignored folder. `named` are the
   * ignored paths that the check lists as `inputs` or `scratch`.
   */
  isHidden(path: string, isIgnored: boolean, named?: string[]): boolean
}

interface ListedFiles {
  /** What Git does not ignore. */
  files: string[]
  /** When Git was asked, in milliseconds. */
  listedAt: number
  ignored: Set<string>
  /** Ignored paths that a check gets all the same, such as generated code. */
  shown: string[]
}

export async function findHiddenFiles(
  project: Project,
  { files, listedAt, ignored: atTop, shown }: ListedFiles,
): Promise<HiddenFiles> {
  const { root } = project
  const [nested, notIgnoredYet] = await Promise.all([
    listIgnoredInNestedRepositories(root, files.filter(isDirectoryEntry)),
    findUntrackedSecrets(project, files.filter(looksSecret)),
  ])
  const ignored = new Set([...atTop, ...nested])
  const isOutput = (path: string) =>
    OUTPUT_FOLDER.test(path) || PACKAGE_FOLDER.test(path) || OUTPUT_FILE.test(path)
  // Git lists an untracked folder as ignored when all that it holds is ignored.
  const wanted = [...shown, ...[...ignored].filter(isOutput)]
  const onTheWay = new Set(wanted.flatMap((path) => [path, ...foldersAbove(path)]))
  return {
    ignored,
    isNew: (path, stats) =>
      stats.birthtimeMs > listedAt && !stats.isDirectory() && !files.includes(path),
    isHidden(path, isIgnored, named = []) {
      const inGitFolder = /\/\.git\/([^/]+)/.exec(path)?.[1]
      if (inGitFolder) return !PUBLIC_GIT_FILE.test(inGitFolder)
      if (RECORDS.test(path)) return true
      if (!isIgnored) return notIgnoredYet.has(path)
      if (looksSecret(path) && !(PACKAGE_FOLDER.test(path) && /\.(?:pem|key)$/.test(path)))
        return true
      if (named.some((each) => isWithin(path, each) || isWithin(each, path))) return false
      return !(isOutput(path) || onTheWay.has(path) || isCompiled(root, path))
    },
  }
}

/** In a task's worktree, such a file is a new test fixture, unless the task took it out of `.gitignore`. */
async function findUntrackedSecrets({ root, primary }: Project, suspects: string[]) {
  const untracked = suspects.length > 0 ? (await listUntrackedFiles(root)).filter(looksSecret) : []
  return root === primary || untracked.length === 0
    ? new Set(untracked)
    : matchIgnoreRules(primary, untracked)
}

function isCompiled(root: string, path: string): boolean {
  return COMPILED_FROM.some(
    ([output, sources]) =>
      output.test(path) &&
      sources.some((each) => existsSync(join(root, path.replace(output, each)))),
  )
}

async function listIgnoredInNestedRepositories(root: string, untracked: string[] = []) {
  const submodules = existsSync(join(root, '.gitmodules'))
    ? await listRegisteredSubmodules(root)
    : []
  const folders = [...submodules, ...untracked.map(withoutSlash)].filter((path) =>
    existsSync(join(root, path, '.git')),
  )
  const lists = folders.map(async (folder): Promise<string[]> => {
    const inner = join(root, folder)
    // A repository that Git cannot read gives no hint of what is private in it, so it counts as ignored.
    const found = await Promise.all([
      listIgnoredEntries(inner),
      listIgnoredInNestedRepositories(inner),
    ]).catch(() => [['']])
    return found.flatMap((paths) => [...paths]).map((path) => `${folder}/${path}`)
  })
  return (await Promise.all(lists)).flat()
}
