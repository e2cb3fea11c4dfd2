/** Compares who may write the code. Both adding and removing a binding can change a path's writers. */

import type { GrantChange } from '#schemas/grant-diff'
import { groupBy } from '../../../base/collections.ts'
import { modulesNeededFor, ROOT_TREE } from '../../../base/ownership/ownership.ts'
import { allBindings, isPatternOrTree, ownershipOf } from '../../grant/bindings.ts'
import type { GrantComponent } from '../../grant/sets.ts'
import type { SpecBinding, SpecModule, Specs } from '../../load/model.ts'
import { locateDeclarations } from '../why/declarations.ts'

type Gain = Omit<GrantChange, 'direction'>

/** The access to code that `specs` give and `others` do not. */
export function findCodeGains(
  specs: Specs,
  others: Specs | undefined,
  renamed: Map<string, string>,
): Gain[] {
  const follow = (id: string) => renamed.get(id) ?? id
  const [now, then] = [ownersIn(specs), others ? ownersIn(others) : () => []]
  const gains = new Map<string, Gain>()
  const add = (module: string | null, access: Gain['access'], path: string, by: SpecBinding) => {
    const gain = { module, access, path, declarations: declarationsFor(specs, by, module, access) }
    gains.set(`${module} ${access} ${path}`, gain)
  }
  const compare = (probe: SpecBinding, owning: SpecBinding[], isOwn: boolean) => {
    const earlier = then(probe)
    for (const binding of owning) {
      // A tree also owns the dotfiles that a directory entry of the same name skips.
      const covers = ({ module, kind }: SpecBinding) =>
        follow(module) === follow(binding.module) &&
        (!isOwn || probe.kind === 'entry' || kind !== 'entry')
      if (!earlier.some(covers)) add(binding.module, ['write', 'see'], probe.path, binding)
      if (earlier.length === 0) add(null, ['read', 'see'], probe.path, binding)
      if (binding.open && isOpen(probe, now(probe)) && !isOpen(probe, earlier)) {
        add(null, ['write'], probe.path, binding)
      }
    }
  }
  for (const binding of allBindings(specs)) compare(binding, [binding], true)
  // The paths of a removed binding go to the patterns and trees around it.
  for (const gone of others ? allBindings(others) : []) {
    const around = now(gone).filter(
      (it) => it.path !== gone.path && (isPatternOrTree(it) || it.open),
    )
    if (
      around.length > 0 &&
      (gone.kind !== 'entry' || others?.tree.kind(gone.path) === specs.tree.kind(gone.path))
    ) {
      compare(gone, around, false)
    }
  }
  return [...gains.values()]
}

/** Returns a function that tells who owns, in `specs`, the paths that a binding of either side names. */
function ownersIn(specs: Specs): (probe: SpecBinding) => SpecBinding[] {
  const ownership = ownershipOf(specs)
  const matching = allBindings(specs).filter(isPatternOrTree)
  const byText = groupBy(matching, ({ kind, path }) => `${kind} ${path}`)
  return (probe) => {
    const same = byText.get(`${probe.kind} ${probe.path}`)
    if (same || probe.path === ROOT_TREE) return same ?? []
    // Looking a pattern up as if it were a file name finds the folders and wider patterns that contain
    // its matches.
    return ownership.of(probe.path)
  }
}

function isOpen({ path }: SpecBinding, owning: SpecBinding[]): boolean {
  return owning.length > 0 && modulesNeededFor(path, owning).length === 0
}

function declarationsFor(
  specs: Specs,
  binding: SpecBinding,
  who: string | null,
  [access]: Gain['access'],
) {
  const module = specs.modules.get(binding.module) as SpecModule
  const origin = isPatternOrTree(binding) ? 'matches' : 'entries'
  const what: Pick<GrantComponent, 'origin' | 'level' | 'set'> =
    access === 'read'
      ? { origin, level: 'ro', set: 'projectCode' }
      : who === null
        ? { origin: 'open', level: 'rw', set: 'openFiles' }
        : { origin, level: 'rw', set: 'codeScope' }
  const component: GrantComponent = { ...what, of: 'bound', modules: [module] }
  return locateDeclarations(specs, [{ component, module, written: binding.path }])
}
