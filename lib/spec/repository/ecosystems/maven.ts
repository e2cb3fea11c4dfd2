import sax from 'sax'
import { groupBy } from '../../../base/collections.ts'
import { nameOf, parentOf } from '../../../base/files/paths.ts'
import { type Ecosystem, folderAt } from '../ecosystem.ts'
import { isInSamples } from '../folder-names.ts'
import type { Repository } from '../repository.ts'

interface Element {
  name: string
  text: string
  children: Element[]
}

export interface MavenProject {
  folder: string
  /** Its own pom.xml, and those of its parents in the repository. */
  manifests: string[]
  /** The folders of the projects among its dependencies, inherited ones too. */
  needs: string[]
  /** Also those that it names as a plugin, a processor, an artifact to unpack or the like. */
  mentions: string[]
  /** The group ids of the artifacts that come from elsewhere. */
  outsideGroups: string[]
}

const DEEPEST = 50
/** These sections only set the version of an artifact, in case that a project uses it. */
const VERSIONS_ONLY = /^(?:dependencyManagement|exclusions|parent)$/

export const maven: Ecosystem = {
  kind: 'maven',
  manifest: /(?:^|\/)pom\.xml$/,
  needsNoListing: true,

  read(repository, path) {
    const { needs } = readMavenProject(repository, path)
    return { name: nameOf(parentOf(path)) || undefined, needs: needs.map((folder) => ({ folder })) }
  },

  workspaces: (repository) =>
    repository
      .filesNamed('pom.xml')
      .filter((path) => !isInSamples(path))
      .map((path) => {
        const members = withProfiles(pomsOf(repository).byPath.get(path))
          .flatMap((it) => [
            ...all(it, 'modules', 'module'),
            ...all(it, 'subprojects', 'subproject'),
          ])
          .map(({ text }) => text.trim().replace(/[^/]*\.xml$/, ''))
        return { path, members, excluded: [] }
      }),
}

export function readMavenProject(repository: Repository, path: string): MavenProject {
  const { byPath, byArtifact } = pomsOf(repository)
  const manifests = listLineage(repository, path)
  const poms = manifests.flatMap((each) => byPath.get(each) ?? [])
  const expand = (text: string) => expandProperties(text, poms)

  const locate = (artifact: Element) => {
    const group = expand(textOf(artifact, 'groupId'))
    const namesakes = byArtifact.get(expand(textOf(artifact, 'artifactId'))) ?? []
    const isMeant = (each: string) =>
      [group, groupOf(byPath.get(each))].some((it) => it.includes('${')) ||
      group === groupOf(byPath.get(each))
    return { group, folders: namesakes.filter(isMeant).map(parentOf) }
  }
  const foldersOf = (artifacts: Element[]) =>
    [...new Set(artifacts.flatMap((it) => locate(it).folders))].filter(
      (folder) => folder !== parentOf(path),
    )
  const dependencies = poms
    .flatMap(withProfiles)
    .flatMap((it) => all(it, 'dependencies', 'dependency'))
  return {
    folder: parentOf(path),
    manifests,
    needs: foldersOf(dependencies),
    mentions: foldersOf(poms.flatMap(({ children }) => children.flatMap(findArtifacts))),
    outsideGroups: dependencies.map(locate).flatMap((it) => (it.folders.length ? [] : it.group)),
  }
}

function listLineage(repository: Repository, path: string): string[] {
  const { byPath, byArtifact } = pomsOf(repository)
  const lineage = new Set([path])
  for (const each of lineage) {
    const [parent] = all(byPath.get(each), 'parent')
    if (!parent) break
    const namesakes = byArtifact.get(textOf(parent, 'artifactId')) ?? []
    const relative = textOf(parent, 'relativePath').replace(/[^/]*\.xml$/, '') || '..'
    const near = `${folderAt(parentOf(each), relative)}pom.xml`
    const found = namesakes.includes(near) ? near : namesakes[0]
    if (found) lineage.add(found)
  }
  return [...lineage]
}

function expandProperties(text: string, poms: Element[]): string {
  const [own] = poms
  return text.replace(/\$\{([^{}]*)\}/g, (whole, name: string) => {
    if (/^(?:(?:project|pom)\.)?(?:parent\.)?groupId$/.test(name)) return groupOf(own)
    const [value] = /^project\./.test(name)
      ? all(own, ...name.split('.').slice(1))
      : poms.flatMap((pom) => all(pom, 'properties', name))
    return value?.text.trim() ?? whole
  })
}

function findArtifacts(element: Element): Element[] {
  if (VERSIONS_ONLY.test(element.name)) return []
  const below = element.children.flatMap(findArtifacts)
  return textOf(element, 'artifactId') ? [element, ...below] : below
}

function withProfiles(pom: Element | undefined): Element[] {
  return pom ? [pom, ...all(pom, 'profiles', 'profile')] : []
}

function groupOf(pom: Element | undefined): string {
  return textOf(pom, 'groupId') || textOf(pom, 'parent', 'groupId')
}

function all(element: Element | undefined, ...names: string[]): Element[] {
  return names.reduce(
    (found, name) => found.flatMap(({ children }) => children.filter((it) => it.name === name)),
    element ? [element] : [],
  )
}

function textOf(element: Element | undefined, ...names: string[]): string {
  return all(element, ...names)[0]?.text.trim() ?? ''
}

const parsed = new WeakMap<Repository, ReturnType<typeof readPoms>>()

function pomsOf(repository: Repository) {
  if (!parsed.has(repository)) parsed.set(repository, readPoms(repository))
  return parsed.get(repository) as ReturnType<typeof readPoms>
}

function readPoms(repository: Repository) {
  const paths = repository.filesNamed('pom.xml').filter((path) => !IN_SOURCES.test(path))
  const byPath = new Map(paths.map((path) => [path, readPom(repository, path)]))
  const byArtifact = groupBy(paths, (path) => textOf(byPath.get(path), 'artifactId'))
  byArtifact.delete('')
  return { byPath, byArtifact }
}

/** A pom.xml here is a template, or the input of a test. */
const IN_SOURCES = /(?:^|\/)src\/(?:[^/]+\/resources|it|test)\//

/** Maven takes any encoding that the file declares, and the parts that matter here are ASCII. */
function readPom(repository: Repository, path: string): Element | undefined {
  const top: Element = { name: '', text: '', children: [] }
  const open = [top]
  const parser = sax.parser(true)
  parser.onopentag = ({ name }) => {
    if (open.length > DEEPEST) throw new Error('it is nested too deeply')
    const element = { name, text: '', children: [] }
    open.at(-1)?.children.push(element)
    open.push(element)
  }
  parser.onclosetag = () => open.pop()
  parser.ontext = parser.oncdata = (text) => {
    ;(open.at(-1) ?? top).text += text
  }
  parser.onerror = (error) => {
    throw error
  }
  try {
    parser.write(new TextDecoder().decode(repository.tree.content(path))).close()
    return all(top, 'project')[0]
  } catch (error) {
    const [reason] = (error as Error).message.split('\n')
    repository.addNote(path, `its dependencies are skipped, since it cannot be read: ${reason}`)
    return undefined
  }
}
