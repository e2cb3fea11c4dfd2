import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { TestResult } from '#schemas/test-results'
import { foldersAbove, pathProblem, sortedByBytes } from '../../base/files/paths.ts'
import { listTrackedAndUntrackedFiles } from '../../base/git/list-files.ts'
import type { Check } from '../../base/project/checks-files.ts'
import {
  LOG_WORD,
  NODE_REPORTER_WORD,
  REPORT_WORD,
  writesToReportFolder,
} from '../../base/project/report-words.ts'
import { redact } from '../../base/secrets/known.ts'
import { listed } from '../../base/text/text.ts'
import type { CheckCopy } from '../../kernel/isolate/copies.ts'
import { type Mount, writable } from '../../kernel/sandbox/mounts.ts'
import { SandboxScratch } from '../../kernel/sandbox/scratch.ts'
import { type ReportedTest, UnreadableReport } from './formats/reported-test.ts'
import { locateTests } from './locate.ts'
import { NODE_REPORTER } from './node-reporter.ts'
import { parseReport } from './parse-report.ts'
import { makeLogReadable } from './readable-log.ts'
import { findReportFiles, readPlainFile, readReportFile } from './report-files.ts'

/** The same in every run, so that two logs of one failure are alike. */
const SEEN_AT = '/dev/shm/results'
const [REPORT, REPORTER] = ['report', 'node-reporter.mjs']

export interface ReportedResults {
  tests: TestResult[]
  /** Why some or all results are missing. */
  testsProblem?: string
}

interface Source {
  /** For messages. */
  title: string
  file: string
  /** Its project path, if it lies in the copy. */
  path?: string
}

/** The reports of one run of a check. It is made before the run, when its copy is ready. */
export class CheckReports implements Disposable {
  /** The check with its placeholders filled in. */
  readonly check: Check
  readonly mounts: Mount[]
  readonly #scratch = new SandboxScratch()
  readonly #folder = this.#scratch.folder('results')
  readonly #original: Check
  readonly #copy: string
  readonly #paths: CheckCopy['paths']
  /** The files that matched already, and so came from the worktree. */
  readonly #stale: Map<string, string>

  constructor(check: Check, { path: copy, paths }: CheckCopy) {
    const fill = (text: string) =>
      text
        .replaceAll(REPORT_WORD, `${SEEN_AT}/${REPORT}`)
        .replaceAll(NODE_REPORTER_WORD, `${SEEN_AT}/${REPORTER}`)
    const env = Object.entries(check.env).map(([name, value]) => [name, fill(value)])
    this.check = { ...check, argv: check.argv.map(fill), env: Object.fromEntries(env) }
    this.mounts = [writable(this.#folder, SEEN_AT)]
    this.#original = check
    this.#copy = copy
    this.#paths = paths
    const patterns = check.reports.filter((each) => each !== LOG_WORD)
    this.#stale = new Map(patterns.flatMap((pattern) => [...findReportFiles(copy, pattern)]))
    writeFileSync(join(this.#folder, REPORTER), NODE_REPORTER)
  }

  /** Call it when the check has ended. `root` is where the check saw its copy. */
  async read(root: string, logFile: string): Promise<ReportedResults> {
    const { sources, missing } = this.#findSources(logFile)
    const problems = missing.map((title) => `${title} was not written`)
    const paths = await listTrackedAndUntrackedFiles(root)
    const project = { root, paths, readText: (it: string) => readPlainFile(join(this.#copy, it)) }
    const folders = new Set(
      paths.filter((it) => BUILD_FILE.test(it)).map((it) => foldersAbove(it)[0]),
    )
    const start = findStartFolder(this.#original.argv)
    const byFolder = new Map<string, ReportedTest[][]>()
    for (const { title, file, path = '' } of sources) {
      try {
        const folder = foldersAbove(path).find((each) => folders.has(each)) ?? start
        const tests = await parseReport(this.#paths.toOutside(readReportFile(file)))
        byFolder.set(folder, [...(byFolder.get(folder) ?? []), tests])
      } catch (error) {
        if (!(error instanceof UnreadableReport)) throw error
        problems.push(`${title} ${error.message}`)
      }
    }
    makeLogReadable(logFile, [...byFolder.values()].flat(2))
    const tests = [...byFolder].flatMap(([folder, all]) => locateTests(all.flat(), project, folder))
    if (tests.length === 0 && problems.length === 0) problems.push('its report lists no tests')
    return redact({ tests, ...(problems.length > 0 && { testsProblem: listed(problems, 5) }) })
  }

  #findSources(logFile: string) {
    const sources = new Map<string, Source>()
    const missing: string[] = []
    const add = (title: string, found: Source[]) => {
      if (found.length === 0) missing.push(title)
      for (const source of found) sources.set(source.file, source)
    }
    if (writesToReportFolder(this.#original)) {
      // A runner may add an ending, or make a folder of it.
      const names = sortedByBytes(findReportFiles(this.#folder, '**').keys())
      const found = names.filter((name) => name.startsWith(REPORT))
      const titleOf = (name: string) => REPORT_WORD + name.slice(REPORT.length)
      add(
        REPORT_WORD,
        found.map((name) => ({ title: titleOf(name), file: join(this.#folder, name) })),
      )
    }
    for (const pattern of this.#original.reports) {
      add(
        pattern,
        pattern === LOG_WORD ? [{ title: 'its output', file: logFile }] : this.#findNew(pattern),
      )
    }
    return { sources: [...sources.values()], missing }
  }

  #findNew(pattern: string): Source[] {
    const found = findReportFiles(this.#copy, pattern)
    return sortedByBytes(found.keys())
      .filter((path) => found.get(path) !== this.#stale.get(path))
      .map((path) => ({ title: path, path, file: join(this.#copy, path) }))
  }

  [Symbol.dispose](): void {
    this.#scratch[Symbol.dispose]()
  }
}

/** Maven and Gradle write the reports of each module below that module's folder. */
const BUILD_FILE = /(?:^|\/)(?:pom\.xml|build\.gradle(?:\.kts)?)$/

/** A check that belongs to a package starts with `env -C FOLDER`, perhaps after other shell commands. */
function findStartFolder([program, flag, word = '']: string[]): string {
  const inScript = /(?:^|; |&& )env -C ([\w./@-]+) [^;&|]*$/.exec(word)?.[1]
  const folder = program === 'env' && flag === '-C' ? word : flag === '-c' ? inScript : undefined
  const path = folder?.replace(/^\.\/|\/$/g, '')
  return path && !pathProblem(path) ? `${path}/` : ''
}
