/** Whether a check that fails now failed before the change too. The answer never alters its status. */
import { mkdirSync, rmdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { BaseResult, CheckResult } from '#schemas/check-report'
import { digestOfValue } from '../../base/files/digest.ts'
import { listIfPresent, readIfPresent, replaceJson, unlessMissing } from '../../base/files/files.ts'
import { foldersAbove } from '../../base/files/paths.ts'
import { exportCommitFiles } from '../../base/git/checkout.ts'
import { diffWorktree, type GitChange } from '../../base/git/diff.ts'
import { SUBMODULE_MODE } from '../../base/git/objects.ts'
import { requireMergeBase } from '../../base/git/revisions.ts'
import { progress } from '../../cli/output.ts'
import { pathsInCommand } from './affected.ts'
import { type AttemptSite, attemptCheck } from './attempt.ts'
import { namesFailures, reportSameFailures } from './same-failure.ts'
import type { SelectedCheck } from './selection.ts'
import { fileOfTest } from './selective.ts'

export interface Comparison {
  revision: string
  /** The folder that caches the results on the base commit. */
  folder: string
}

type Outcome = Pick<BaseResult, 'status' | 'exit_code' | 'log'>

/** Undefined when the base has nothing that the result could be compared with. */
export async function runOnBase(
  check: SelectedCheck,
  result: CheckResult,
  { revision, folder }: Comparison,
  site: AttemptSite,
): Promise<BaseResult | undefined> {
  const { root } = site.project
  const commit = await requireMergeBase(root, revision)
  const changes = await diffWorktree(root, commit)
  const former = asOnBase(check, changes)
  if (!former) return undefined

  const run = async (): Promise<Outcome> => {
    const key = digestOfValue([commit, former.argv, former.env]).slice(-12)
    const stem = join(folder, `${check.id}-${key}`)
    const known = readIfPresent(`${stem}.json`)
    if (known) return JSON.parse(known.toString())
    progress(`check ${check.id}: running it on the base commit too`)
    mkdirSync(folder, { recursive: true })
    const revert = (copy: string) => revertChanges(root, commit, changes, copy)
    const { status, exit_code } = await attemptCheck(former, site, `${stem}.log`, revert)
    const outcome = { status, exit_code, log: `${stem}.log` }
    replaceJson(`${stem}.json`, outcome)
    return outcome
  }
  const { status, exit_code, log } = changes.length === 0 ? result : await run()
  // A command such as `grep -q WORD FILE` prints the same, whatever is now wrong with the file.
  const named = new Set(pathsInCommand(check))
  const isUnclear = changes.some(({ path }) => named.has(path)) && !namesFailures(result.log)
  const isSame =
    !isUnclear &&
    status === result.status &&
    exit_code === result.exit_code &&
    reportSameFailures(log, result.log)
  return { commit, status, exit_code, log, same_failure: isSame }
}

/** A check that the change added or edited would fail on the base only because its script is not there yet. */
function asOnBase(check: SelectedCheck, changes: GitChange[]): SelectedCheck | undefined {
  const changed = new Set(changes.map(({ path }) => path))
  // A submodule cannot be put back without its own checkout.
  if (changed.has(check.file) || changes.some(({ mode }) => mode === SUBMODULE_MODE))
    return undefined
  if (!check.tests) return check
  const newTests = new Set(check.tests.words.filter((word) => changed.has(fileOfTest(word))))
  if (newTests.size === check.tests.words.length) return undefined
  return { ...check, argv: check.argv.filter((word) => !newTests.has(word)) }
}

/** Turns a copy of the worktree into one of `commit`. What Git ignores stays as it is. */
async function revertChanges(root: string, commit: string, changes: GitChange[], copy: string) {
  for (const { path } of changes.filter(({ change }) => change === 'added')) {
    unlessMissing(() => rmSync(join(copy, path), { recursive: true }))
    for (const folder of foldersAbove(path).map((each) => join(copy, each))) {
      if (listIfPresent(folder).length === 0) unlessMissing(() => rmdirSync(folder))
    }
  }
  const paths = changes.flatMap(({ path, change }) => (change === 'added' ? [] : path))
  await exportCommitFiles(root, commit, paths, copy)
}
