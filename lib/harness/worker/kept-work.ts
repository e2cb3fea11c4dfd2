/**
 * `--keep-work`: starts a round with the saved changes of the previous round, which were not
 * applied.
 */
import { copyFileSync, existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import { asRefusal, evidence, Refusal } from '../../base/errors/refusal.ts'
import type { Scratch } from '../../base/files/scratch.ts'
import { patchStage } from '../apply/patches.ts'
import type { View } from '../view/view.ts'

/** Puts the granted changes of the round in `folder` into the view, and both its patches into `history`. */
export async function restoreKeptWork(
  view: View,
  folder: string,
  history: string,
  scratch: Scratch,
): Promise<void> {
  const [granted, outside] = [join(folder, 'granted.patch'), join(folder, 'outside.patch')]
  for (const patch of [granted, outside].filter(existsSync)) {
    copyFileSync(patch, join(history, basename(patch)))
  }
  if (!existsSync(granted)) return
  await patchStage(view.project.root, view.stage, granted, scratch).catch((cause) => {
    throw new Refusal({
      code: 'worktree_changed',
      reason: 'environment',
      detail: "the changes of the worker's last round no longer fit the worktree",
      evidence: [evidence('patch', granted, 'the changes within the grant')],
      remedy: 'Run the command again, or merge that patch by hand.',
      causes: [asRefusal(cause)],
    })
  })
}
