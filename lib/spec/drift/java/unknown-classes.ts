/** Decides what a class is that no file of the project declares: outside, generated, or missing. */
import { groupBy } from '../../../base/collections.ts'
import { parentOf } from '../../../base/files/paths.ts'
import type { Resolution } from '../codebase/imports.ts'
import { memoize } from '../codebase/lookup.ts'
import type { ClassIndex } from './classes.ts'
import type { JavaProjects } from './projects.ts'

const PLATFORM =
  /^(?:javax?|jakarta|jdk|sun|com\.sun|org\.(?:w3c|xml)|androidx?|kotlinx?|scala|groovy)\./
const DOMAIN = /^(?:com|org|net|io|dev|edu|[a-z]{2})\.\w+\./
/** Names that many unrelated projects start with. */
const SHARED_PREFIX =
  /^(?:\w+|(?:io|com)\.git(?:hub|lab)|[a-z]{2}\.(?:co|com|ac|org|gov)|org\.(?:apache|eclipse|springframework)|com\.google)$/
/** What annotation processors add to the name of the class that they make another from. */
const AFFIXES =
  /^(?:Auto(?:Value|Builder)_|Hilt_|Dagger|Immutable|Modifiable|Q(?=\p{Lu}))|(?:_\w*|Impl|Builder|Factory)$/gu

export class UnknownClasses {
  readonly #classes: ClassIndex
  readonly #projects: JavaProjects

  constructor(classes: ClassIndex, projects: JavaProjects) {
    this.#classes = classes
    this.#projects = projects
  }

  /** For a name in an import. */
  explainClass(folder: string, name: string): Resolution {
    const { packageName, className } = splitName(name)
    const outside = { target: 'external', package: packageName } as const
    const prefix = PLATFORM.test(name) ? undefined : this.#findOwnPrefix(packageName)
    if (prefix === undefined) return outside

    const { project } = this.#projects.sourceSetOf(folder)
    const holders = this.#classes.filesOf(packageName).map((path) => this.#projectOf(path))
    const builds = [...new Set([...this.#projects.classPathOf(project), ...holders])].map(
      this.#projects.buildOf,
    )
    const generates = builds.some(
      (build) => build.generates === 'packages' || (build.generates && holders.length > 0),
    )
    const [source] = generates
      ? this.#classes.find(packageName, className.replace(AFFIXES, ''))
      : []
    if (source) return { target: { path: source } }
    // The same organization may publish other artifacts, and those share the start of their names.
    const isPublished = (group: string) =>
      !this.#hasMainCode(packageName) &&
      (isInside(group, prefix) || (isInside(prefix, group) && !this.#hasMainCode(prefix)))
    if (builds.some(({ outsideGroups }) => outsideGroups.some(isPublished))) return outside
    return { target: generates ? 'generated' : 'not_found' }
  }

  /** For a dotted name in the code, which may as well be a variable and its field. */
  explainName(folder: string, name: string): Resolution | undefined {
    const { packageName, className } = splitName(name)
    const isPackage =
      PLATFORM.test(name) ||
      DOMAIN.test(name) ||
      (packageName.includes('.') && this.#classes.filesOf(packageName).length > 0)
    return isPackage && /\p{Ll}|^.$/u.test(className) ? this.explainClass(folder, name) : undefined
  }

  /** The longest start of the name that is a package of the project, or that all of a subproject's share. */
  #findOwnPrefix(packageName: string): string | undefined {
    const parts = packageName.split('.')
    return parts
      .map((_, index) => parts.slice(0, parts.length - index).join('.'))
      .find(
        (prefix, index) =>
          (index === 0 || !SHARED_PREFIX.test(prefix)) &&
          (this.#hasMainCode(prefix) || this.#commonPrefixes('').has(prefix)),
      )
  }

  /** A test may be put into a library's package, to reach its inside. That does not make it the project's. */
  #hasMainCode(packageName: string): boolean {
    return this.#classes
      .filesOf(packageName)
      .some((path) => !this.#projects.sourceSetOf(parentOf(path)).isTest)
  }

  readonly #commonPrefixes = memoize(() => {
    const own = this.#classes.packages.filter((name) => name && this.#hasMainCode(name))
    const byProject = groupBy(own, (name) => this.#projectOf(this.#classes.filesOf(name)[0] ?? ''))
    return new Set([own, ...byProject.values()].map(findCommonPrefix))
  })

  #projectOf(path: string): string {
    return this.#projects.sourceSetOf(parentOf(path)).project
  }
}

function splitName(name: string): { packageName: string; className: string } {
  const parts = name.split('.')
  const capital = parts.findIndex((part) => /^[$_]*\p{Lu}/u.test(part))
  const at = capital > 0 ? capital : parts.length - 1
  return { packageName: parts.slice(0, at).join('.'), className: parts[at] ?? '' }
}

function findCommonPrefix(packages: string[]): string {
  const [first = [], ...others] = packages.map((name) => name.split('.'))
  const differs = first.findIndex((part, at) => others.some((other) => other[at] !== part))
  return (differs < 0 ? first : first.slice(0, differs)).join('.')
}

function isInside(name: string, outer: string): boolean {
  return `${name}.`.replaceAll('-', '.').startsWith(`${outer}.`)
}
