import { join } from 'node:path'
import { Refusal } from '../../base/errors/refusal.ts'
import { Scratch } from '../../base/files/scratch.ts'
import { statePath } from '../../base/project/state-folders.ts'
import { listed } from '../../base/text/text.ts'
import { callCommand } from '../../cli/call.ts'
import { concorde } from '../../cli/script.ts'
import { writeWorktreeTree } from '../../kernel/delivery/snapshot.ts'
import { saveDeclared } from './options.ts'
import { findLastTurn, holds } from './run-queries.ts'
import { dependenciesUnconfirmed } from './stops.ts'
import type { RunningTask } from './task.ts'

/**
 * Declares the imports between Modules that the task adds, so that the reviewer and the user see them
 * in the Specs. With `--merge` no person would, so that takes `--yes`.
 */
export async function declareNewImports(task: RunningTask): Promise<void> {
  const { inWorktree, content, request } = task
  task.call.importsReadIn = content.tree
  using scratch = new Scratch()
  const baseline = scratch.file('baseline.json', '')
  const dependencies = await findNewDependencies(task, baseline).catch((error) => {
    // The delivery reports Specs that cannot be read.
    if (error instanceof Refusal && error.code === 'specs_unloadable') return []
    throw error
  })
  if (dependencies.length === 0) return
  if (request.merge && !request.yes) throw dependenciesUnconfirmed(dependencies)

  const named = listed(dependencies.map(({ from, to }) => `${from} uses ${to}`))
  task.announce(`declaring that ${named}`)
  const text = `task run declared the new imports between Modules: ${named}.`
  await concorde(inWorktree, 'task log', { task: task.name, text })
  await concorde(inWorktree, 'fix', { uses: true, baseline })
  const worker = findLastTurn(task.facts?.runs ?? [], 'implement')
  if (worker && holds(worker)) {
    // If a check fails now, the content still counts as this worker's.
    const declared = { run: worker.id, tree: await writeWorktreeTree(inWorktree.root) }
    saveDeclared(join(statePath(task.project, 'tasks'), task.name), declared)
  }
  task.dependencies.push(...dependencies)
  task.addStep('fix', `Declared that ${named}`)
}

/** Writes the base's own undeclared imports to `baseline`, since those are not this task's to decide. */
async function findNewDependencies({ inWorktree, content }: RunningTask, baseline: string) {
  const { result: now } = await callCommand(inWorktree, 'drift', {})
  if (now.summary.errors === 0) return []
  await callCommand(inWorktree, 'drift', { at: content.base, 'write-baseline': baseline })
  const { result } = await callCommand(inWorktree, 'fix', { uses: true, baseline, 'dry-run': true })
  return result.mends.flatMap(({ kind, module, to, path }) =>
    kind === 'uses' && module && to ? { from: module, to, path } : [],
  )
}
