import { isDirectoryEntry } from '../../../base/files/paths.ts'
import { ownershipOf } from '../../grant/bindings.ts'
import { bindingsIn, mayWrite, type Share, sharesOf, WRITTEN } from '../../grant/sets.ts'
import type { Task } from '../../grant/task.ts'
import type { SpecModule } from '../../load/model.ts'
import { accessTo, type Subject } from './queried-path.ts'

/** A path that a Module's Specs write, and the share of the grant that it belongs to. */
export interface Ground {
  share: Share
  module: SpecModule
  written: string
}

/** What each of the task's sets holds at the subject's path, or at a folder above it. */
export function groundsNear(task: Task, { path }: Subject): Ground[] {
  const owning = ownershipOf(task.specs).of(path)
  const isNear = (written: string) =>
    written === path || (isDirectoryEntry(written) && path.startsWith(written))
  const near = ({ holding }: Share, module: SpecModule) =>
    holding === 'matches' || holding === 'open'
      ? bindingsIn(holding, module)
          .filter((binding) => owning.includes(binding))
          .map((binding) => binding.path)
      : WRITTEN[holding](module, task).filter(isNear)
  return sharesOf(task).flatMap((share) =>
    share.modules.flatMap((module) =>
      near(share, module).map((written) => ({ share, module, written })),
    ),
  )
}

/** The grounds of which each, even alone, would put the subject into the grant. */
export function groundsFor(task: Task, subject: Subject): Ground[] {
  const { path, kind, isIgnored } = subject
  return groundsNear(task, subject).filter(({ share: { holding, level, oneByOne }, written }) => {
    const isOwned = holding === 'matches' || holding === 'open'
    if (isOwned && level === 'rw') return (!isIgnored || written === path) && mayWrite(task, path)
    if (oneByOne && kind !== 'file') return false
    return isOwned
      ? !isIgnored
      : accessTo(subject, { entries: [{ path: written, level }] }) !== 'none'
  })
}
