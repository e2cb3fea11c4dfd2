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
import type { SpecModule, Specs } from '../../load/model.ts'
import { documentAt } from '../document-at.ts'
import { accessTo, type QueriedPath } from './queried-path.ts'

/** A path that a Module's Specs declare, and the component of the grant that it belongs to. */
export interface GrantSource {
  component: GrantComponent
  module: SpecModule
  written: string
}

/** The sources of the task's grant that name the queried path or a folder above it. */
export function findSourcesNear(request: GrantRequest, queried: QueriedPath): GrantSource[] {
  const { path } = queried
  const owning = ownershipOf(request.specs).of(path)
  const isNear = (written: string) =>
    written === path || (isDirectoryEntry(written) && path.startsWith(written))
  const near = ({ origin }: GrantComponent, module: SpecModule) =>
    origin === 'matches' || origin === 'open'
      ? bindingsIn(origin, module)
          .filter((binding) => owning.includes(binding))
          .map((binding) => binding.path)
      : DECLARED_PATHS[origin](module, request).filter(isNear)
  const naming = findModulesNaming(request.specs, queried, isNear)
  return componentsOf(request).flatMap((component) =>
    component.modules
      .filter((module) => (component.origin === 'context' ? request.contexts : naming).has(module))
      .flatMap((module) =>
        near(component, module).map((written) => ({ component, module, written })),
      ),
  )
}

const namingModules = new WeakMap<QueriedPath, Set<SpecModule>>()

/** The few Modules that declare the path or a folder above it in any way. Many requests are tried on them. */
function findModulesNaming(
  specs: Specs,
  queried: QueriedPath,
  isNear: (written: string) => boolean,
) {
  const known = namingModules.get(queried)
  if (known) return known
  const owners = new Set([
    ...ownershipOf(specs)
      .of(queried.path)
      .map(({ module }) => module),
    documentAt(specs, queried.path)?.owner,
    specs.glossary?.module,
  ])
  const naming = new Set(
    [...specs.modules.values()].filter(
      ({ id, entries, externals }) =>
        owners.has(id) || entries.some(isNear) || externals.some(isNear),
    ),
  )
  namingModules.set(queried, naming)
  return naming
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
