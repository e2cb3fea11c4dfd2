/** The Maven and Gradle projects that Java files belong to. */
import { parentOf } from '../../../base/files/paths.ts'
import {
  findProjectsIn,
  gradle,
  readScript,
  settingsAround,
} from '../../repository/ecosystems/gradle.ts'
import { readMavenProject } from '../../repository/ecosystems/maven.ts'
import type { Codebase } from '../codebase/codebase.ts'
import { memoize, upwardsFrom } from '../codebase/lookup.ts'

/** Where the files of a folder are compiled. */
export interface SourceSet {
  /** The folder of the project. */
  project: string
  name: string
  isTest: boolean
}

export interface Build {
  /** The projects that it depends on for certain. */
  needs: string[]
  /** Also those that it may depend on. Undefined if that may be any. */
  mayNeed: string[] | undefined
  outsideGroups: string[]
  /** What its build generates: classes beside the written ones, or whole packages too. */
  generates: 'classes' | 'packages' | undefined
}

const SOURCE_SET = /^(.*?\/)??src\/([\w-]+)\/(?:java|kotlin|scala|groovy)[^/]*\//
const TEST_SET = /^(?:test|it$|jmh$)|Test|-test/
const TEST_FOLDER = /(?:^|\/)(?:tests?|javatests)\//
const SHARED_LOGIC = /^(?:buildSrc|build-?logic|gradle)\/.*\.(?:gradle|kts|kt|groovy|java)$/
const GROUP = /["']([a-z][\w-]*(?:\.[\w-]+)+):[\w.-]+|\bgroup\s*[:=]\s*["']([\w.-]+)["']\s*,/g
const GENERATES_PACKAGES =
  /generate-?d?-?(?:test-?)?(?:sources|src)|\/generated|proto(?:buf|c)|grpc|antlr|javacc|jflex|avro|thrift|openapi|swagger|jooq|jaxb|xjc|wsdl|cxf|jsonschema2pojo|graphql|codegen|modello|smithy|sqldelight|com\.android|\bandroid\s*\{|build-?config/i
const GENERATES_CLASSES =
  /annotation-?processor|\b(?:kapt|ksp|apt)\b|auto[-.]?(?:value|factory)|immutables|dagger|mapstruct|querydsl|jpamodelgen|hibernate-processor|record-builder|templating/i

export class JavaProjects {
  readonly #codebase: Codebase

  constructor(codebase: Codebase) {
    this.#codebase = codebase
  }

  readonly sourceSetOf = memoize((folder): SourceSet => {
    const [, project = '', name] = SOURCE_SET.exec(folder) ?? []
    if (name) return { project, name, isTest: TEST_SET.test(name) }
    const around = upwardsFrom(folder).find((above) => this.#manifestsIn(above).length > 0) ?? ''
    const isTest = TEST_FOLDER.test(folder.slice(around.length))
    return { project: around, name: isTest ? 'test' : 'main', isTest }
  })

  /** The project and those that it depends on, the nearest first. */
  readonly classPathOf = memoize((project) => {
    const reached = new Set([project])
    for (const each of reached) for (const need of this.buildOf(each).needs) reached.add(need)
    return [...reached]
  })

  readonly buildOf = memoize((project): Build => {
    const manifests = this.#manifestsIn(project)
    const builds = [
      ...manifests.filter((path) => path.endsWith('.xml')).map((path) => this.#readMaven(path)),
      ...this.#readGradle(
        project,
        manifests.filter((path) => !path.endsWith('.xml')),
      ),
    ]
    const text = builds.map((each) => each.text).join('\n')
    const isKnown = builds.length > 0 && builds.every(({ mayNeed }) => mayNeed)
    const generatesClasses = GENERATES_CLASSES.test(text) ? 'classes' : undefined
    return {
      needs: builds.flatMap(({ needs }) => needs),
      mayNeed: isKnown ? builds.flatMap(({ mayNeed }) => mayNeed ?? []) : undefined,
      outsideGroups: builds.flatMap(({ outsideGroups }) => outsideGroups),
      generates: GENERATES_PACKAGES.test(text) ? 'packages' : generatesClasses,
    }
  })

  #readMaven(path: string) {
    const { manifests, needs, mentions, outsideGroups } = readMavenProject(this.#codebase, path)
    const isBroken = this.#codebase.notes.some((note) => manifests.includes(note.path))
    const text = manifests.map((each) => String(this.#codebase.tree.content(each))).join('\n')
    return { needs, mayNeed: isBroken ? undefined : mentions, outsideGroups, text }
  }

  /** The scripts above a project, and the build's own plugins, can give it dependencies too. */
  #readGradle(project: string, own: string[]) {
    const codebase = this.#codebase
    const settings = settingsAround(codebase, project)
    if (own.length === 0 && !settings) return []
    const root = parentOf(settings?.path ?? '')
    const above = upwardsFrom(project)
      .slice(1)
      .flatMap((folder) => this.#manifestsIn(folder))
    const logic = this.#sharedLogicIn(root)
    const scripts = [...own, ...above.filter((path) => !path.endsWith('.xml')), ...logic]
    const found = scripts.map((path) => this.#projectsIn(path))
    const isOpen =
      found.some(({ hasUnknown }) => hasUnknown) || (settings?.includedBuilds.length ?? 0) > 0
    const text = [
      ...scripts,
      ...codebase.filesIn(`${root}gradle/`).filter((path) => path.endsWith('.toml')),
    ]
      .map(this.#scriptAt)
      .join('\n')
    const plugins = logic
      .map((path) => this.sourceSetOf(parentOf(path)).project)
      .filter((it) => it !== root)
    return [
      {
        needs: found.slice(0, own.length).flatMap(({ named }) => named),
        mayNeed: isOpen ? undefined : [...found.flatMap(({ named }) => named), ...plugins],
        outsideGroups: [...text.matchAll(GROUP)].map(
          ([, inCoordinates, alone]) => inCoordinates ?? alone ?? '',
        ),
        text,
      },
    ]
  }

  readonly #sharedLogicIn = memoize((root) =>
    this.#codebase.filesBelow(root).filter((path) => SHARED_LOGIC.test(path.slice(root.length))),
  )

  readonly #scriptAt = memoize((path) => readScript(this.#codebase, path))

  readonly #projectsIn = memoize((path) => {
    const folder = path.replace(/(?<=^|\/)(?:buildSrc|build-?logic|gradle)\/.*|[^/]*$/, '')
    return findProjectsIn(this.#codebase, path, settingsAround(this.#codebase, folder))
  })

  readonly #manifestsIn = memoize((folder) =>
    this.#codebase
      .filesIn(folder)
      .filter((path) => path === `${folder}pom.xml` || gradle.manifest.test(path)),
  )
}
