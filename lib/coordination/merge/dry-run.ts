import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import type { MergeForecast } from '#schemas/task-merged'
import { replaceFile } from '../../base/files/files.ts'
import { Scratch } from '../../base/files/scratch.ts'
import { findCommit } from '../../base/git/queries.ts'
import { git } from '../../base/git/run.ts'
import type { Project } from '../../base/project/project.ts'
import { mergeIncomplete, mergingTask } from '../../kernel/primary/lock.ts'
import { unendedTask } from '../tasks/record.ts'
import { presentState } from '../tasks/state.ts'
import { mergeConflict, TRUE_MERGE } from './commit.ts'
import { preflight } from './preflight.ts'
import { unmergedPaths } from './undo.ts'

/** What a merge would meet now. It takes no lock, runs no check and writes nothing in the project. */
export async function forecastMerge(
  project: Project,
  name: string,
  checks: string[][],
): Promise<MergeForecast> {
  const task = unendedTask(project, name)
  const { record } = task
  const { blockers, checked, branch, before, contained } = await preflight(project, task)
  // Conflicts are worth knowing of before the task is delivered, too.
  const head = checked ?? (await findCommit(project.root, `refs/heads/${record.branch}`))
  const conflicts = head && !contained ? await conflictsOf(project, before, head) : []
  const unfinished = mergingTask(project)
  const refusals = [
    ...(unfinished ? [mergeIncomplete(unfinished)] : []),
    ...blockers,
    ...(conflicts.length > 0 ? [mergeConflict(record, branch, conflicts)] : []),
  ]
  const actor = 'Tasks (concorde task merge)'
  return {
    record: { ...record, state: await presentState(project, task) },
    dry_run: {
      ready: refusals.length === 0,
      branch,
      before,
      checked: checked ?? null,
      contained,
      checks,
      conflicts,
      blockers: refusals.map((refusal) => refusal.toLink({ level: 'command', actor })),
    },
  }
}

/**
 * Merges in a temporary worktree that the repository does not know of, and that has an object store
 * of its own. It starts without files, so Git writes only those that the merge changes.
 */
async function conflictsOf({ gitFolder }: Project, before: string, head: string) {
  using scratch = new Scratch()
  const [tree, objects] = [scratch.folder('tree'), scratch.folder('objects')]
  replaceFile(join(tree, '.git/commondir'), `${gitFolder}\n`)
  replaceFile(join(tree, '.git/HEAD'), `${before}\n`)
  replaceFile(join(objects, 'info/alternates'), `${join(gitFolder, 'objects')}\n`)
  const env = { GIT_OBJECT_DIRECTORY: objects }
  const settings = ['core.hooksPath=/dev/null', 'core.fsmonitor=', 'rerere.enabled=false']
  const quietly = settings.flatMap((setting) => ['-c', setting])
  const trial = (args: string[], input?: string) => git(tree, [...quietly, ...args], { env, input })

  if (existsSync(join(gitFolder, 'reftable'))) {
    // There Git keeps a worktree's HEAD in a table, and does not read the file.
    mkdirSync(join(tree, '.git/reftable'))
    await trial(['update-ref', '--no-deref', 'HEAD', before])
  }
  await trial(['read-tree', 'HEAD'])
  // The attributes choose the merge drivers, and Git reads them from disk.
  const attributes = await trial(['ls-files', '-z', '--', ':(glob)**/.gitattributes'])
  await trial(['checkout-index', '--index', '-z', '--stdin'], attributes)
  return await trial([...TRUE_MERGE, '--no-commit', head]).then(
    () => [],
    async (failure) => {
      const conflicts = await unmergedPaths(tree)
      return conflicts.length > 0 ? conflicts : Promise.reject(failure)
    },
  )
}
