/** Finds the files that declare a class. Paths tell most of it, so few files are read. */
import { append, groupBy } from '../../../base/collections.ts'
import { nameOf, parentOf } from '../../../base/files/paths.ts'
import type { Codebase } from '../codebase/codebase.ts'
import { memoize } from '../codebase/lookup.ts'
import type { JavaScan } from './scan.ts'

/** Other languages of the JVM, and the schemas and grammars from which builds generate classes. */
export const OTHER_SOURCE = /\.(?:kt|scala|groovy|proto|g4|avsc|thrift)$/
/** A source file here is a template or the input of a test, and is not compiled with the project. */
export const NOT_COMPILED =
  /(?:^|\/)src\/[\w-]+\/resources[^/]*\/|(?:^|\/)test[-_]?[dD]ata\/(?=(?:.*\/)?src\/)/

const PACKAGE_FOLDER = /(?:^|\/)src\/[\w-]+\/(?:java|scala|groovy|antlr)[^/]*\/(.+)\/$/
const PACKAGE_CLAUSES = [
  /\bjava_package\s*=\s*"([\w.]+)"/,
  /^\s*namespace\s+java\s+([\w.]+)|"namespace"\s*:\s*"([\w.]+)"/m,
  /^[ \t]*package\s+([\w.`]+)/m,
]
const DECLARATION =
  /\b(?:class|interface|object|trait|enum|message|service|struct|grammar)\s+(?:class\s+)?(\w+)|(?:JvmName\(|java_outer_classname\s*=|"name"\s*:)\s*"(\w+)"/g
/** What Kotlin, protoc and ANTLR add to a name for the classes that they make. */
const SUFFIX = /(?:Kt|OrBuilder|OuterClass|Grpc|(?:Base)?(?:Listener|Visitor)|Lexer|Parser)$/

export class ClassIndex {
  readonly #codebase: Codebase
  readonly #scanOf: (path: string) => JavaScan | undefined
  readonly #javaByName = new Map<string, string[]>()
  readonly #byPackage = new Map<string, string[]>()

  constructor(codebase: Codebase, scanOf: (path: string) => JavaScan | undefined) {
    this.#codebase = codebase
    this.#scanOf = scanOf
    const sources = codebase.files.filter(
      (path) => (path.endsWith('.java') || OTHER_SOURCE.test(path)) && !NOT_COMPILED.test(path),
    )
    // The files of one folder and language nearly always share their package.
    const keyOf = (path: string) =>
      /\.(?:java|kt)$/.test(path) ? parentOf(path) + path.at(-1) : path
    for (const files of groupBy(sources, keyOf).values()) {
      const [first = ''] = files.filter((path) => nameOf(path) !== 'module-info.java').slice(0, 1)
      const name = first && (packageByPath(first) ?? this.#readPackage(first))
      for (const path of files) {
        append(this.#byPackage, name, path)
        if (path.endsWith('.java')) append(this.#javaByName, nameOf(path).slice(0, -5), path)
      }
    }
  }

  get packages(): string[] {
    return [...this.#byPackage.keys()]
  }

  filesOf(packageName: string): string[] {
    return this.#byPackage.get(packageName) ?? []
  }

  /** The files that declare the top-level class `name`. Each subproject may have one. */
  find(packageName: string, name: string): string[] {
    const namesakes = (this.#javaByName.get(name) ?? []).filter(
      (path) => packageByPath(path) === packageName || this.#scanOf(path)?.package === packageName,
    )
    if (namesakes.length > 0) return namesakes
    const declared = this.#otherClassesIn(packageName)
    return declared.get(name) ?? declared.get(name.replace(SUFFIX, '')) ?? []
  }

  /** The files that declare the class `name` beside the one that they are named after. It is never public. */
  findSecondary(packageName: string, name: string): string[] {
    return this.#secondaryClassesIn(packageName).get(name) ?? []
  }

  /** The module-info.java files of the module `name`. */
  findModule(name: string): string[] {
    const all = this.#javaByName.get('module-info') ?? []
    return all.filter((path) => this.#scanOf(path)?.module === name)
  }

  readonly #secondaryClassesIn = memoize((packageName) => {
    const classes = new Map<string, string[]>()
    for (const path of this.filesOf(packageName).filter((each) => each.endsWith('.java'))) {
      const scan = this.#scanOf(path)
      if (scan?.package === packageName) for (const type of scan.types) append(classes, type, path)
    }
    return classes
  })

  readonly #otherClassesIn = memoize((packageName) => {
    const classes = new Map<string, string[]>()
    for (const path of this.filesOf(packageName).filter((each) => OTHER_SOURCE.test(each))) {
      const byFile = nameOf(path)
        .replace(/\.\w+$/, '')
        .replace(/(?:^|[-_])(\w)/g, (_, letter: string) => letter.toUpperCase())
      // In the other languages, an indented class is a nested one.
      const text = this.#textOf(path).replace(path.endsWith('.avsc') ? /^$/ : /^[ \t/*].*/gm, '')
      const declared = [...text.matchAll(DECLARATION)].map(([, type, named]) => type ?? named ?? '')
      const own = path.endsWith('.kt') ? `${byFile}Kt` : byFile
      for (const name of new Set([own, ...declared])) append(classes, name, path)
    }
    return classes
  })

  #readPackage(path: string): string {
    if (path.endsWith('.java')) return this.#scanOf(path)?.package ?? ''
    const text = this.#textOf(path)
    const [, name, other] = PACKAGE_CLAUSES.map((clause) => clause.exec(text)).find(Boolean) ?? []
    return (name ?? other ?? '').replaceAll('`', '')
  }

  #textOf(path: string): string {
    return new TextDecoder().decode(this.#codebase.tree.content(path))
  }
}

function packageByPath(path: string): string | undefined {
  return PACKAGE_FOLDER.exec(parentOf(path))?.[1]?.replaceAll('/', '.')
}
