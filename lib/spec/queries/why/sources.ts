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

/** A path that a Module's Specs declare, and the component of the grant that it belongs to. */
export interface GrantSource {
  component: GrantComponent
  module: SpecModule
  written: string
}

/** The sources of the task's grant that name the queried path or a folder above it. */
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

/** The sources that would each be enough to put the path into the grant. */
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
