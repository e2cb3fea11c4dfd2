/** What a change does to the project's tests, as far as their source shows it. */
import { join } from 'node:path'
import type { BaseVersion } from '../../execution/checks/attempt/edits.ts'
import { readSource } from '../../spec/declarations/sources.ts'
import { roleOfFile } from '../../spec/tests/file-roles.ts'
import { findTests } from '../../spec/tests/find-tests.ts'
import { isSameCode, pairTests } from '../../spec/tests/pair-tests.ts'
import type { SourceTest } from '../../spec/tests/source-test.ts'
import type { ProjectTests } from './project-tests.ts'

export interface ChangedFile {
  path: string
  /** Empty if the file is not there, or holds no source. */
  before: string
  after: string
  formerTests: SourceTest[]
  tests: SourceTest[]
}

export class TestChanges {
  readonly files: Map<string, ChangedFile>
  /** The base's tests in the changed files. */
  readonly former: SourceTest[]
  /** The tests that no test of the base became. */
  readonly added: SourceTest[]
  /** The base's tests that are gone, or have other code. */
  readonly edited: Set<SourceTest>
  readonly #project: ProjectTests
  readonly #pairs: Map<SourceTest, SourceTest>

  /** `renamed` has the new ids of scenarios, by which the base's tests then declare them. */
  constructor(
    root: string,
    { edits }: BaseVersion,
    project: ProjectTests,
    renamed: Map<string, string>,
  ) {
    const files = [...edits].map(([path, source]): ChangedFile => {
      const before = source === null ? '' : readSource(source, path)
      const after = readSource(join(root, path), path)
      return {
        path,
        before,
        after,
        formerTests: findTests(path, before).map((test) => {
          return { ...test, scenarios: test.scenarios.map((id) => renamed.get(id) ?? id) }
        }),
        tests: project.inFiles([path]),
      }
    })
    const current = files.flatMap(({ tests }) => tests)
    this.files = new Map(files.map((file) => [file.path, file]))
    this.former = files.flatMap(({ formerTests }) => formerTests)
    this.#project = project
    this.#pairs = pairTests(this.former, current)
    this.edited = new Set(
      this.former.filter((test) => {
        const now = this.#pairs.get(test)
        return !now || !isSameCode(test, now)
      }),
    )
    const paired = new Set(this.#pairs.values())
    this.added = current.filter((test) => !paired.has(test))
  }

  /** What a test of the base is now, if it is still there. */
  follow(test: SourceTest): SourceTest | undefined {
    return this.files.has(test.path) ? this.#pairs.get(test) : test
  }

  isEdited(test: SourceTest): boolean {
    return this.edited.has(test)
  }

  /** Whether these files have only gained lines. */
  onlyAddsTo(paths: Iterable<string>): boolean {
    return [...paths].every((path) => {
      const { before = '', after = '' } = this.files.get(path) ?? {}
      const waiting = before.split('\n').reverse()
      for (const line of after.split('\n')) if (line === waiting.at(-1)) waiting.pop()
      return roleOfFile(path) === 'test' && after !== '' && waiting.every((line) => line === '')
    })
  }

  /** The base's version of the files that hold `tests`, and of all changed files. */
  onBase(tests: SourceTest[]): SourceTest[] {
    return [...tests.filter(({ path }) => !this.files.has(path)), ...this.former]
  }

  listAllOnBase(): SourceTest[] {
    return this.onBase(this.#project.listAll())
  }
}
