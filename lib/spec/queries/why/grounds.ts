import { isDirectoryEntry } from '../../../base/paths.ts'
import { grantedPaths, type Share, sharesOf, WRITTEN } from '../../grant/sets.ts'
import type { Task } from '../../grant/task.ts'
import type { SpecModule } from '../../load/model.ts'
import { accessTo, type Subject } from './subject.ts'

/** A path that a Module's Specs write, and the share of the grant that it belongs to. */
export interface Ground {
  share: Share
  module: SpecModule
  written: string
}

/** What each of the task's sets holds at the subject's path, or at a folder above it. */
export function groundsNear(task: Task, { path }: Subject): Ground[] {
  const isNear = (written: string) =>
    written === path || (isDirectoryEntry(written) && path.startsWith(written))
  return sharesOf(task).flatMap((share) =>
    share.modules.flatMap((module) =>
      WRITTEN[share.holding](module, task)
        .filter(isNear)
        .map((written) => ({ share, module, written })),
    ),
  )
}

/** The grounds of which each, even alone, would put the subject into the grant. */
export async function groundsFor(task: Task, subject: Subject): Promise<Ground[]> {
  const grounds: Ground[] = []
  for (const ground of groundsNear(task, subject)) {
    const { share, written } = ground
    const paths = await grantedPaths(task, share, [written])
    const entries = paths.map((path) => ({ path, level: share.level }))
    if (accessTo(subject, entries) !== 'none') grounds.push(ground)
  }
  return grounds
}
