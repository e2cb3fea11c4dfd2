/** Keeps a check's result by the content that it ran on, so that it need not run on that content again. */

import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import type { KeptResult } from '#schemas/kept-result'
import { digestOfValue } from '../../../base/files/digest.ts'
import type { Check } from '../../../base/project/checks-files.ts'
import type { Listing } from '../../../kernel/isolate/listing.ts'
import type { CopySite } from '../../../kernel/isolate/run-in-copy.ts'
import { attemptCheck, type CheckAttempt } from '../attempt/attempt.ts'
import type { Edits } from '../attempt/edits.ts'
import { Content } from './content.ts'
import { readResult, removeResult, storeResult } from './result-store.ts'
import { describeSurroundings, hasChangedSince, listMountedPaths } from './surroundings.ts'

const HOUR = 3_600_000

/** A toolchain can change unseen, as when a version manager switches it. */
const LONGEST_USE = 7 * 24 * HOUR

/** A failure may have been chance, and what a check finds on the network may change. */
const LONGEST_DOUBTFUL_USE = HOUR

export type ReusedAttempt = Omit<CheckAttempt, 'log' | 'needs'> & {
  isReused: true
}

export interface KeptRequest {
  logFile: string
  /** Makes it a run on another version of the project. Such a run is only compared with the worktree's. */
  edits?: Edits
  /** The worktree's build output says nothing about the base, so a change to it needs no new run. */
  isBase?: boolean
  /** Called if the check has to run. */
  onRun?(): void
}

export class KeptResults {
  readonly #isFresh: boolean
  readonly #began = new Date().toISOString()
  readonly #contents = new Map<Listing, Content>()

  /** With `fresh`, only the results of this command are used again. */
  constructor({ fresh = false } = {}) {
    this.#isFresh = fresh
  }

  async attempt(
    check: Check,
    site: CopySite,
    request: KeptRequest,
  ): Promise<CheckAttempt | ReusedAttempt> {
    const { project, copies } = site
    const { logFile, edits } = request
    const listing = copies.listFor(check)
    const content = this.#contents.get(listing) ?? new Content(project, listing)
    this.#contents.set(listing, content)
    const files = content.digestFor(check, edits ?? new Map())
    const key = digestOfValue([files, describeSurroundings(check, site)]).slice(-32)
    mkdirSync(dirname(logFile), { recursive: true })

    const stored = readResult(project, key)
    const holds =
      stored &&
      this.#mayUse(stored.result, check, request, content) &&
      !(await hasChangedSince(listMountedPaths(check, site), stored.stampFile))
    if (holds) {
      // Logs are compared with each other, so they must name the same folder.
      writeFileSync(logFile, stored.log.replaceAll(stored.result.root, project.root))
      const { status, exit_code, seconds, tests, tests_problem } = stored.result
      return { status, exit_code, seconds, tests, testsProblem: tests_problem, isReused: true }
    }

    request.onRun?.()
    const started_at = new Date().toISOString()
    const attempt = await attemptCheck(check, site, logFile, edits)
    const { status, exit_code, seconds, tests, testsProblem: tests_problem } = attempt
    if (status === 'timeout' || !content.isUnchanged()) removeResult(project, key)
    else {
      const made = { root: project.root, started_at, ignored_files: content.ofIgnored }
      storeResult(
        project,
        key,
        { status, exit_code, seconds, tests, tests_problem, ...made },
        logFile,
      )
    }
    return attempt
  }

  #mayUse(
    result: KeptResult,
    check: Check,
    { edits, isBase }: KeptRequest,
    content: Content,
  ): boolean {
    const isDoubtful = result.status !== 'passed' || check.network !== false
    // A result for the worktree itself decides a delivery, so it must leave no doubt.
    if (isDoubtful && !edits) return false
    if (!isBase && content.ofIgnored !== result.ignored_files) return false
    if (this.#isFresh && result.started_at < this.#began) return false
    const age = Date.now() - Date.parse(result.started_at)
    const longest = isDoubtful ? LONGEST_DOUBTFUL_USE : LONGEST_USE
    return age >= 0 && age < longest && result.seconds < check.timeout_seconds
  }
}
