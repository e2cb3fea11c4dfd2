/** Build scripts are programs, which we never run. This reads the forms in which nearly all are written. */
import { foldersAbove, nameOf, parentOf } from '../../../base/files/paths.ts'
import { type Ecosystem, folderAt } from '../ecosystem.ts'
import type { Repository } from '../repository.ts'

interface Settings {
  path: string
  /** The folder of each included project, by a path such as `:services:api`. */
  projects: Map<string, string>
  includedBuilds: string[]
}

const SETTINGS = /(?:^|\/)settings\.gradle(?:\.kts)?$/
const STRING_OR_COMMENT = /("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g
const STRING = /["']([^"'\n]*)["']/g
const INCLUDE = /\binclude(Flat|Build)?\b[\s(]*((?:["'][^"'\n]*["']\s*(?:,\s*)?)+)/g
const PROJECT_FOLDER =
  /\b(?:project|findProject)\(\s*["']([^"'\n]+)["']\s*\)[?!]*\.projectDir\s*=[^"'\n]{0,80}["']([^"'\n]+)["']/g
const PROJECT = /\bproject\s*\(\s*(?:path\s*[:=]\s*)?(?:["']([^"'$\n]*)["'](?=\s*[,)]))?/g
const ACCESSOR = /(?<![\w.])projects((?:\.\w+)+)/g
/** `project(':a') {` and `project(':a').name` configure or query a project, and do not depend on it. */
const NOT_A_DEPENDENCY =
  /^\s*\)\s*(?:\{(?!\s*(?:exclude|transitive|isTransitive|capabilities))|\.(?!sourceSets))/

export const gradle: Ecosystem = {
  kind: 'gradle',
  // Large builds name each script after its folder.
  manifest: /(?:^|\/)(?:build|(?!gradle\/)([^/]+)\/\1)\.gradle(?:\.kts)?$/,
  needsNoListing: true,

  read(repository, path) {
    const folder = parentOf(path)
    const { named } = findProjectsIn(repository, path, settingsAround(repository, folder))
    // The root's script also configures the other projects, so the dependencies in it may be theirs.
    const isShared = /\b(?:sub|all)projects\b|\bproject\([^()]*\)\s*\{/.test(
      readScript(repository, path),
    )
    const needs =
      isShared && settingsAround(repository, folder)?.projects.get(':') === folder ? [] : named
    return { name: nameOf(folder) || undefined, needs: needs.map((each) => ({ folder: each })) }
  },

  workspaces: (repository) =>
    listSettings(repository).map(({ path, projects }) => {
      const root = parentOf(path)
      const below = [...projects.values()].filter((folder) => folder.startsWith(root))
      return { path, members: below.map((folder) => folder.slice(root.length)), excluded: [] }
    }),

  // A subproject needs no script of its own.
  impliedManifests: (repository) =>
    listSettings(repository)
      .flatMap(({ projects }) => [...projects.values()])
      .filter((folder) => repository.files.some((path) => path.startsWith(`${folder}src/`)))
      .map((folder) => `${folder}build.gradle`),
}

/** The settings of the build that the project in `folder` belongs to. */
export function settingsAround(repository: Repository, folder: string): Settings | undefined {
  const all = listSettings(repository)
  const around = [folder, ...foldersAbove(folder), ''].flatMap((above) =>
    all.filter(({ path }) => parentOf(path) === above),
  )
  const includes = ({ projects }: Settings) => [...projects.values()].includes(folder)
  return around.find(includes) ?? all.find(includes) ?? around[0]
}

/** The folders of the projects that a script depends on, and whether it also names one that we cannot tell. */
export function findProjectsIn(repository: Repository, script: string, settings?: Settings) {
  const text = readScript(repository, script)
  const root = parentOf(settings?.path ?? '')
  const folderOf = (name: string) => {
    const usual = folderAt(
      name.startsWith(':') ? root : parentOf(script),
      name.replaceAll(':', '/'),
    )
    return settings?.projects.get(name) ?? usual
  }
  const calls = [...text.matchAll(PROJECT)].filter(({ 0: call, index }) => {
    const end = index + call.length
    return !NOT_A_DEPENDENCY.test(text.slice(end, end + 80))
  })
  const keyOf = (name: string) => name.toLowerCase().replace(/[-_]/g, '').replaceAll(':', '.')
  const accessed = [...text.matchAll(ACCESSOR)].map(([, accessor = '']) => {
    const fitting = [...(settings?.projects ?? [])].filter(([name]) =>
      `${keyOf(accessor)}.`.startsWith(`${keyOf(name)}.`),
    )
    return fitting.sort(([left], [right]) => right.length - left.length)[0]?.[1]
  })
  const folders = [...calls.map(([, name]) => name && folderOf(name)), ...accessed]
  return {
    named: [...new Set(folders.filter((it) => it !== undefined))].filter(
      (folder) => folder !== parentOf(script),
    ),
    hasUnknown: folders.includes(undefined),
  }
}

/** The text of a script without its comments. */
export function readScript(repository: Repository, path: string): string {
  if (!repository.has(path)) return ''
  const text = new TextDecoder().decode(repository.tree.content(path))
  return text.replace(STRING_OR_COMMENT, (_, string = ' ') => string)
}

const parsed = new WeakMap<Repository, Settings[]>()

function listSettings(repository: Repository): Settings[] {
  const settings =
    parsed.get(repository) ??
    repository.files
      .filter((path) => path.includes('settings.gradle') && SETTINGS.test(path))
      .map((path) => readSettings(repository, path))
  parsed.set(repository, settings)
  return settings
}

function readSettings(repository: Repository, path: string): Settings {
  const [root, text] = [parentOf(path), readScript(repository, path)]
  const settings: Settings = { path, projects: new Map([[':', root]]), includedBuilds: [] }
  const absolute = (name: string) => name.replace(/^:?/, ':')
  for (const [, kind, list = ''] of text.matchAll(INCLUDE)) {
    for (const [, name = ''] of list.matchAll(STRING)) {
      const folder = folderAt(root, `${kind === 'Flat' ? '../' : ''}${name.replaceAll(':', '/')}`)
      if (kind === 'Build') settings.includedBuilds.push(folder)
      else if (!name.includes('$')) settings.projects.set(absolute(name), folder)
    }
  }
  for (const [, name = '', folder = ''] of text.matchAll(PROJECT_FOLDER)) {
    const relative = folder.replace(/^\$\{?(?:root|settings)Dir\}?/, '.')
    if (!relative.includes('$')) settings.projects.set(absolute(name), folderAt(root, relative))
  }
  return settings
}
