import { existsSync, realpathSync, statSync } from 'node:fs'
import { normalize } from 'node:path'
import { listIfPresent } from '../../base/files/files.ts'
import { isWithin, nameOf, parentOf } from '../../base/files/paths.ts'
import { LINKS_MARK } from '../../base/git/hook-packages.ts'
import type { Project } from '../../base/project/project.ts'
import { listNewFixtures, packageFolderOf } from './fixtures.ts'

/** Something that the project's code needs in order to run, such as its installed packages. */
export interface RuntimePath {
  path: string
  /** Its real path on the host. */
  source: string
  isFolder: boolean
  /** Whether it comes from the primary checkout, since the worktree has none or only a link. */
  isBorrowed: boolean
}

/** Finds runtime paths folder by folder, so that a caller's own walk is the only one. */
export class RuntimeFinder {
  readonly #roots: string[]
  readonly #bareNames: string[]
  readonly #fixtures: Set<string>
  /** Those that were named by their whole path, and exist. */
  readonly exact: RuntimePath[]

  /** No bare name matches the `fixtures`, or anything in them. */
  constructor(
    { root, primary }: Project,
    names: string[],
    fixtures: Set<string>,
    exactPaths: string[] = [],
  ) {
    this.#fixtures = fixtures
    this.#roots = [...new Set([root, primary])]
    this.#bareNames = names.filter((name) => !name.includes('/'))
    const named = names.filter((name) => name.includes('/')).map(normalize)
    const paths = new Set([...named, ...exactPaths])
    this.exact = [...paths].flatMap((path) => this.#find(path) ?? [])
  }

  /**
   * The runtime paths directly in `folder`, which ends in a slash or is `''`. A caller that has listed
   * the folder passes the `listing`, which spares a look at the disk.
   */
  in(folder: string, listing?: { name: string }[]): RuntimePath[] {
    const exact = this.exact.filter(({ path }) => parentOf(path) === folder)
    const isAbsent = (name: string) =>
      this.#roots.length === 1 && listing?.every((entry) => entry.name !== name)
    if (this.#bareNames.every(isAbsent)) return exact
    return this.#bareNames
      .filter((name) => !isAbsent(name))
      .filter((name) => !this.#fixtures.has(packageFolderOf(`${folder}${name}/`) ?? ''))
      .filter((name) => !exact.some(({ path }) => path === folder + name))
      .flatMap((name) => this.#find(folder + name) ?? [])
      .concat(exact)
  }

  /** Adds to the fixtures those `found` paths that are new ones. If there are any, the caller must search again. */
  async learnNewFixtures(found: RuntimePath[]): Promise<boolean> {
    const own = found.filter((each) => !each.isBorrowed && !this.exact.includes(each))
    const fresh = await listNewFixtures(
      this.#roots[0] as string,
      own.map(({ path }) => path),
    )
    for (const folder of fresh) this.#fixtures.add(folder)
    return fresh.length > 0
  }

  #find(path: string): RuntimePath | undefined {
    const present = this.#roots.filter((root) => existsSync(`${root}/${path}`))
    const root = present.find((each) => !holdsOnlyCaches(each, path)) ?? present[0]
    if (root === undefined) return undefined
    const source = realpathSync(`${root}/${path}`)
    const holder = this.#roots.find((each) => isWithin(source, each)) ?? root
    return {
      path,
      source,
      isFolder: statSync(source).isDirectory(),
      isBorrowed: [root, holder].some((each) => each !== this.#roots[0]),
    }
  }
}

/** A test runner started by hand in a worktree leaves a `node_modules` with no package in it. Links for hooks are none either. */
function holdsOnlyCaches(root: string, path: string): boolean {
  if (nameOf(path) !== 'node_modules') return false
  const names = listIfPresent(`${root}/${path}`).map(({ name }) => name)
  return names.includes(LINKS_MARK) || names.every((name) => name.startsWith('.'))
}
