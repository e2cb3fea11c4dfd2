import { readlinkSync } from 'node:fs'
import { join } from 'node:path'
import type { Binding } from '#schemas/binding'
import type { ChangedPath, Inputs } from '#schemas/readiness'
import { Refusal } from '../../base/errors/refusal.ts'
import { canonicalJson, digest, digestOfFile, digestOfValue } from '../../base/files/digest.ts'
import { statIfPresent } from '../../base/files/files.ts'
import { compareBytes, sortedByBytes } from '../../base/files/paths.ts'
import { readStoredFile } from '../../base/files/stored.ts'
import { diffIndex, type TrackedChange } from '../../base/git/diff.ts'
import { PrivateIndex } from '../../base/git/private-index.ts'
import { findHeadOnBranch, readCurrentBranch } from '../../base/git/refs.ts'
import { requireCommit } from '../../base/git/revisions.ts'
import { forgetAnswers } from '../../base/memory/answers.ts'
import { CONFIG } from '../../base/project/file-names.ts'
import { listed, shellCommand } from '../../base/text/text.ts'
import { rethrowAs } from './failure.ts'
import { stageWorktree } from './snapshot.ts'

/** As much of a binding as measuring and delivering need. */
export type Workspace = Pick<Binding, 'workspace' | 'root' | 'branch' | 'base_commit' | 'goal'>

/** All that a workspace has changed since its base commit: committed, staged, unstaged and new. */
export async function measureWorkspace(workspace: Workspace): Promise<Inputs> {
  const head = await requireHead(workspace)
  using index = new PrivateIndex(workspace.root)
  const { inputs } = await stageAndMeasure(index, workspace, head).catch(
    rethrowAs('measurement_failed', `the change in ${workspace.root} could not be measured`),
  )
  return inputs
}

export async function stageAndMeasure(
  index: PrivateIndex,
  { root, base_commit: base }: Workspace,
  head: string,
) {
  // What is validated has to be read after it was measured, or an edit in between would go unseen.
  forgetAnswers()
  await stageWorktree(index)
  const entries = (await diffIndex(index, base)).sort((left, right) =>
    compareBytes(left.path, right.path),
  )
  const measured = {
    head,
    base,
    changed: entries.map((entry) => measureEntry(root, entry)),
    config_digest: digest(readStoredFile(CONFIG, 'invalid_config', root) ?? ''),
  }
  const inputs: Inputs = { ...measured, digest: digestOfValue(measured) }
  return { entries, inputs }
}

/** The worktree's commit. It refuses unless the worktree is on the workspace's branch. */
export async function requireHead({ root, branch }: Workspace): Promise<string> {
  // A second measurement is there to see what others have done since the first.
  forgetAnswers()
  const head = await findHeadOnBranch(root, branch)
  if (head) return head
  const current = await readCurrentBranch(root)
  if (current === branch) return requireCommit(root, 'HEAD')
  throw new Refusal({
    code: 'wrong_branch',
    detail: `the workspace belongs on the branch ${branch}, but is on ${current || 'a detached HEAD'}`,
    remedy: `Finish any rebase, then go back with: ${shellCommand(['git', 'switch', branch])}`,
  })
}

/** Refuses when a second measurement differs from the one that was validated. */
export function requireSameInputs(before: Inputs, after: Inputs): void {
  if (before.digest === after.digest) return
  const moved = listChangedBetween(before, after)
  if (before.head !== after.head) moved.unshift(`HEAD (now ${after.head})`)
  throw new Refusal({
    code: 'inputs_changed',
    reason: 'environment',
    explanation: 'what was validated is no longer what is there',
    detail: `the workspace changed while it was validated: ${listed(moved) || CONFIG}`,
    remedy: 'Run the command again when nothing else is writing to the worktree.',
  })
}

/** The paths at which two measurements differ. */
export function listChangedBetween(before: Inputs, after: Inputs): string[] {
  const [was, is] = [byPath(before), byPath(after)]
  const paths = new Set([...was.keys(), ...is.keys()])
  return sortedByBytes(paths).filter((path) => was.get(path) !== is.get(path))
}

function byPath({ changed }: Inputs): Map<string, string> {
  return new Map(changed.map((change) => [change.path, canonicalJson(change)]))
}

/** The bytes on disk count, since those are what a check reads, whatever Git would store. */
function measureEntry(root: string, { path, change, mode, object }: TrackedChange): ChangedPath {
  if (change === 'deleted') return { path, mode: null, digest: null }
  const file = join(root, path)
  const stats = statIfPresent(file)
  if (stats?.isFile()) return { path, mode, digest: digestOfFile(file) }
  // What is left is a link, a submodule, or a file that a sparse checkout leaves out.
  const content = stats?.isSymbolicLink() ? readlinkSync(file, 'buffer') : object
  return { path, mode, digest: digest(content) }
}
