/** Makes the merge commit in the private worktree, through the repository's hooks and signing. */

import { join } from 'node:path'
import type { Merging } from '#schemas/task'
import { asRefusal, evidence, Refusal } from '../../base/errors/refusal.ts'
import { replaceFile } from '../../base/files/files.ts'
import { discardChanges } from '../../base/git/checkout.ts'
import { commitOnly } from '../../base/git/commit.ts'
import { diffTrees } from '../../base/git/diff.ts'
import { linkPackagesForHooks } from '../../base/git/hook-packages.ts'
import { findHook, retryAfterFormatting } from '../../base/git/hooks.ts'
import { readCommit } from '../../base/git/log.ts'
import { setRef } from '../../base/git/refs.ts'
import { stageFile } from '../../base/git/staging.ts'
import { runProgram } from '../../base/process/run.ts'
import { findPrefix, findTop, toProjectPath } from '../../base/project/subfolder.ts'
import { listed } from '../../base/text/text.ts'
import { deliveryCommand } from '../closing/require-delivery.ts'

export interface MergeCommitRequest {
  /** Its two parents. */
  merging: Pick<Merging, 'before' | 'checked'>
  /** The private worktree's HEAD: the merge, made without hooks and still without the decision log. */
  unsigned: string
  /** The paths whose conflicts Concorde resolved. */
  combined: string[]
  /** Absent when `task sync` merges into a task's branch. */
  log?: { path: string; text: string }
  message: string
  /** The command that tries again. */
  retry: string
}

/** Amends the decision log into the merge, and returns the commit. Afterwards the files are that commit's. */
export async function commitMerge(folder: string, request: MergeCommitRequest): Promise<string> {
  const { merging, unsigned, combined, log, message, retry } = request
  const written = [...(log ? [log.path] : []), ...combined]
  try {
    await runPreMergeHook(folder, request)
    if (log) {
      replaceFile(join(folder, log.path), log.text)
      await stageFile(folder, log.path)
    }
    await commitOnly(folder, written, message, { amend: true })
  } catch (cause) {
    throw commitFailed(retry, asRefusal(cause))
  }
  const { commit, parents } = await readCommit(folder, 'HEAD')
  // A formatter may rewrite what Concorde wrote, and the checks then see its result.
  const unexpected = (await diffTrees(findTop(folder), unsigned, commit))
    .map(({ path }) => toProjectPath(findPrefix(folder), path))
    .filter((path) => !written.includes(path))
  if (parents.join() !== [merging.before, merging.checked].join()) unexpected.push('the parents')
  if (unexpected.length > 0) throw changedByHook(folder, commit, unexpected)
  await discardChanges(folder)
  return commit
}

/**
 * `git merge` would run this hook, but also post-merge, which must wait until the commit is checked.
 * The hook expects to find the merge staged on top of the commit before it.
 */
async function runPreMergeHook(folder: string, request: MergeCommitRequest): Promise<void> {
  const { merging, unsigned, combined } = request
  const hook = await findHook(folder, 'pre-merge-commit')
  if (!hook) return
  using _packages = await linkPackagesForHooks(folder)
  await setRef(folder, 'HEAD', merging.before)
  const env = { ...process.env, GIT_EDITOR: ':' }
  await retryAfterFormatting(folder, combined, async () => {
    const { failure } = await runProgram([hook], { cwd: findTop(folder), env })
    if (failure === undefined) return
    for (const path of combined) await stageFile(folder, path)
    throw new Refusal({
      code: 'git_failed',
      detail: `the pre-merge-commit hook failed: ${failure}`,
      remedy: 'Fix what the hook reports.',
    })
  })
  await setRef(folder, 'HEAD', unsigned)
}

function commitFailed(retry: string, cause: Refusal): Refusal {
  return new Refusal({
    code: 'git_failed',
    reason: 'environment',
    explanation: "the repository's hooks and signing are never bypassed",
    detail: 'Git could not create the merge commit',
    remedy: `Fix what Git reports, then run: ${retry}`,
    causes: [cause],
  })
}

function changedByHook(root: string, commit: string, paths: string[]): Refusal {
  return new Refusal({
    code: 'commit_unverified',
    reason: 'decision',
    explanation: 'a merge commit may contain only the delivery and the decision log',
    detail: `a hook changed ${listed(paths)} in the merge commit`,
    evidence: [evidence('commit', commit, 'the commit with the changes of the hook')],
    remedy: `Stop the hook from changing these files, or make its change in the task worktree and run: ${deliveryCommand(root)}`,
  })
}
