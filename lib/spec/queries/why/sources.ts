import { isDirectoryEntry } from '../../../base/files/paths.ts'
import { ownershipOf } from '../../grant/bindings.ts'
import {
  bindingsIn,
  componentsOf,
  DECLARED_PATHS,
  type GrantComponent,
  mayWrite,
} from '../../grant/sets.ts'
import type { GrantRequest } from '../../grant/task.ts'
import type { SpecModule } from '../../load/model.ts'
import { accessTo, type QueriedPath } from './queried-path.ts'

/** A path that a Module's Specs write, and the share of the grant that it belongs to. */
export interface GrantSource {
  component: GrantComponent
  module: SpecModule
  written: string
}

/** What each of the task's sets holds at the subject's path, or at a folder above it. */
export function findSourcesNear(request: GrantRequest, { path }: QueriedPath): GrantSource[] {
  const owning = ownershipOf(request.specs).of(path)
  const isNear = (written: string) =>
    written === path || (isDirectoryEntry(written) && path.startsWith(written))
  const near = ({ origin }: GrantComponent, module: SpecModule) =>
    origin === 'matches' || origin === 'open'
      ? bindingsIn(origin, module)
          .filter((binding) => owning.includes(binding))
          .map((binding) => binding.path)
      : DECLARED_PATHS[origin](module, request).filter(isNear)
  return componentsOf(request).flatMap((component) =>
    component.modules.flatMap((module) =>
      near(component, module).map((written) => ({ component, module, written })),
    ),
  )
}

/** The grounds of which each, even alone, would put the subject into the grant. */
export function findGrantingSources(request: GrantRequest, queried: QueriedPath): GrantSource[] {
  const { path, kind, isIgnored } = queried
  return findSourcesNear(request, queried).filter(
    ({ component: { origin, level, listsFiles }, written }) => {
      const isOwned = origin === 'matches' || origin === 'open'
      if (isOwned && level === 'rw')
        return (!isIgnored || written === path) && mayWrite(request, path)
      if (listsFiles && kind !== 'file') return false
      return isOwned
        ? !isIgnored
        : accessTo(queried, { entries: [{ path: written, level }] }) !== 'none'
    },
  )
}
