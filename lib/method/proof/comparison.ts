/** The runs that compare a change with its base. Each is made only when some verdict needs it, and only once. */
import type { Scratch } from '../../base/files/scratch.ts'
import type { Check } from '../../base/project/checks-files.ts'
import type { BaseVersion } from '../../execution/checks/attempt/edits.ts'
import type { Selection } from '../../execution/checks/select/selection.ts'
import { isSelective, wordsFor } from '../../execution/checks/select/selective.ts'
import type { SourceTest } from '../../spec/tests/source-test.ts'
import { isSameCommand, readBaseChecks } from './base-checks.ts'
import { listScriptFiles } from './check-scripts.ts'
import { Evidence, type TestOutcome, wordOf } from './evidence.ts'
import {
  listChangedManifests,
  type MixedVersions,
  withLoadableOldTests,
  withOldCode,
  withOldTests,
} from './mixed-versions.ts'
import type { ProjectTests } from './project-tests.ts'
import { type CheckedVersion, type Runner, runsTests } from './runner.ts'
import { TestChanges } from './test-changes.ts'

export interface Worktree {
  root: string
  selection: Selection
  tests: ProjectTests
  /** The tests that declare a scenario. */
  declared: SourceTest[]
  /** The Module of each scenario. */
  modules: Map<string, string>
  /** The new id of each scenario whose Module the change renames or merges. */
  renamed: Map<string, string>
  evidence: Evidence
}

export class Comparison implements MixedVersions {
  readonly worktree: Worktree
  readonly base: BaseVersion
  readonly scratch: Scratch
  /** Undefined if nothing can be run on the base. */
  readonly runner: Runner | undefined
  readonly changes: TestChanges
  readonly baseChecks: Check[]
  /** The base's tests that declared a scenario. */
  readonly declaredOnBase: SourceTest[]
  /** What `{tests}` stands for on the base. */
  readonly wordsOnBase: string[]
  readonly #evidence = new Map<string, Promise<Evidence>>()

  constructor(worktree: Worktree, base: BaseVersion, scratch: Scratch, runner: Runner | undefined) {
    this.worktree = worktree
    this.base = base
    this.scratch = scratch
    this.runner = base.isComplete ? runner : undefined
    this.changes = new TestChanges(worktree.root, base, worktree.tests, worktree.renamed)
    this.baseChecks = readBaseChecks(base, worktree.selection.defined)
    this.declaredOnBase = this.changes
      .onBase(worktree.declared)
      .filter(({ scenarios }) => scenarios.length > 0)
    this.wordsOnBase = this.#listWordsOnBase()
  }

  get baseVersion(): CheckedVersion {
    return { name: 'the base commit', edits: this.base.edits, isBase: true }
  }

  /** The tests of the same Modules as on the worktree, and those that the change touches. */
  #listWordsOnBase(): string[] {
    const { selection, modules, evidence } = this.worktree
    const selected = new Set([
      ...selection.modules,
      ...selection.checks.flatMap(({ tests }) => tests?.modules ?? []),
    ])
    const ran = new Set(evidence.runs.flatMap(({ words }) => words))
    const isSelected = (test: SourceTest) =>
      test.scenarios.some((id) => selected.has(modules.get(id) ?? '')) ||
      ran.has(wordOf(test)) ||
      this.changes.files.has(test.path)
    return wordsFor(this.declaredOnBase.filter(isSelected).map(wordOf))
  }

  onBase(): Promise<Evidence> {
    return this.#once('base', () => this.#runBaseTests(this.baseVersion))
  }

  async judgeOnBase(test: SourceTest): Promise<TestOutcome> {
    const outcome = await (await this.onBase()).judge(test)
    const built =
      outcome === 'failed' ? (this.runner?.listIgnored(this.#listTestChecks()) ?? []) : []
    if (built.length === 0) return outcome
    // That output may have been built from the new code, and be why the test failed.
    const edits = new Map([...built.map((path) => [path, null] as const), ...this.base.edits])
    const version = { name: 'the base commit without build output', edits, isBase: true }
    return (await this.#once('clean base', () => this.#runBaseTests(version))).judge(test)
  }

  /** The base's tests and checks, on the new code. It has no runs if those tests have all run as they were. */
  onOldTests(): Promise<Evidence> {
    return this.#once('old tests', async () => {
      const { root, evidence } = this.worktree
      const hasReports = evidence.runs.some(({ results }) => results)
      const isSilenced = hasReports && (await this.#hasSilencedTest())
      const manifests =
        isSilenced || !hasReports ? listChangedManifests(root, this.base, !isSilenced) : []
      const edits = withOldTests(this, manifests)
      // Even a new test can keep an old one from failing, but only a scenario's proof is worth a run to find that.
      const isNeeded =
        this.declaredOnBase.length > 0 ? edits.size > 0 : !this.changes.onlyAddsTo(edits.keys())
      return this.#runBaseTests(
        { name: 'the new code with the old tests', edits },
        isNeeded ? undefined : [],
      )
    })
  }

  /** For when the old tests, as they are, fail without saying which. */
  onLoadableOldTests(test: SourceTest, checks: Check[]): Promise<Evidence> {
    const kept = this.changes.isEdited(test) ? test : undefined
    const isShared = !kept && !checks.some(isSelective)
    const key = isShared
      ? `loadable ${checks.map(({ id }) => id)}`
      : `loadable ${test.path}:${test.start}`
    return this.#once(key, async () => {
      const edits = withLoadableOldTests(this, (await this.onOldTests()).version.edits, kept)
      return this.#runBaseTests({ name: 'the new code with some old tests', edits }, checks, [
        wordOf(test),
      ])
    })
  }

  /** The worktree's tests and checks, on the base's code. */
  onOldCode(): Promise<Evidence> {
    return this.#once('old code', async () => {
      const { evidence, tests } = this.worktree
      const runs = evidence.runs.filter(({ check }) => runsTests(check))
      const checks = runs.map(({ check }) => check)
      const version = { name: 'the old code with the new tests', edits: withOldCode(this) }
      // Without its script, a new check would fail whatever the code does.
      const added = checks.filter(
        (each) => !this.baseChecks.some((was) => isSameCommand(was, each)),
      )
      for (const path of added.flatMap((check) => listScriptFiles(check, this.base)))
        version.edits.delete(path)
      const words = wordsFor(runs.flatMap((run) => run.words))
      const results = (await this.runner?.runEach(checks, version, words)) ?? []
      return new Evidence(results, version, () => tests.listAll(), this.runner)
    })
  }

  async #runBaseTests(
    version: CheckedVersion,
    checks = this.#listTestChecks(),
    words = this.wordsOnBase,
  ) {
    const runs = (await this.runner?.runEach(checks, version, words)) ?? []
    return new Evidence(runs, version, () => this.changes.listAllOnBase(), this.runner)
  }

  /** The base's checks that run tests: those that ran on the worktree, and those that it no longer has. */
  #listTestChecks(): Check[] {
    const { selection, evidence } = this.worktree
    const mayRun = ({ when }: Check) => when === 'always' || selection.readiness
    const isSkipped = ({ id }: Check) => selection.skipped.some(({ check_id }) => check_id === id)
    const isDue = (check: Check) => {
      const same = selection.defined.filter(
        (each) => each.id === check.id || isSameCommand(each, check),
      )
      // A selective check is left out when the change has removed all its tests.
      const hasRun = (each: Check) =>
        evidence.runOf(each.id) || (isSelective(each) && mayRun(each) && isSkipped(each))
      return same.length === 0 ? mayRun(check) : same.some(hasRun)
    }
    return this.baseChecks.filter((check) => runsTests(check) && isDue(check))
  }

  /** Whether a test has stopped running though its source is as it was. A setting must then have changed. */
  async #hasSilencedTest(): Promise<boolean> {
    const { evidence } = this.worktree
    const onBase = await this.onBase()
    const hasRun = (test: SourceTest, where: Evidence) =>
      where.resultsOf(test).some(({ status }) => status !== 'skipped')
    return onBase.runs
      .flatMap((run) => [...onBase.matchesOf(run).keys()])
      .some(
        (test) =>
          hasRun(test, onBase) &&
          !this.changes.isEdited(test) &&
          !hasRun(this.changes.follow(test) ?? test, evidence),
      )
  }

  #once(key: string, collect: () => Promise<Evidence>): Promise<Evidence> {
    const evidence = this.#evidence.get(key) ?? collect()
    this.#evidence.set(key, evidence)
    return evidence
  }
}
