/** Which bindings own a path, going by the Specs alone. */
import { Ownership } from '../../base/ownership/ownership.ts'
import { installedFiles } from '../load/configuration.ts'
import { filesOf, type SpecBinding, type Specs } from '../load/model.ts'

const bindingLists = new WeakMap<Specs, SpecBinding[]>()
const ownerships = new WeakMap<Specs, Ownership<SpecBinding>>()

export function allBindings(specs: Specs): readonly SpecBinding[] {
  let bindings = bindingLists.get(specs)
  if (!bindings) {
    bindings = [...specs.modules.values()].flatMap((module) => module.bindings)
    bindingLists.set(specs, bindings)
  }
  return bindings
}

export function isPatternOrTree({ kind }: SpecBinding): boolean {
  return kind !== 'entry'
}

export function ownershipOf(specs: Specs): Ownership<SpecBinding> {
  let ownership = ownerships.get(specs)
  if (!ownership) {
    const bindings = allBindings(specs)
    ownership = new Ownership(
      bindings,
      bindings.some(isPatternOrTree) ? pathsExcludedFromPatterns(specs) : [],
    )
    ownerships.set(specs, ownership)
  }
  return ownership
}

/** What no pattern or tree binds: the Specs, external material and the installer's own files. */
export function pathsExcludedFromPatterns({ modules, glossary, registry, tree }: Specs): string[] {
  return [
    ...[...modules.values()].flatMap(({ owns, externals }) => [
      ...owns.flatMap((path) => filesOf({ path })),
      ...externals,
    ]),
    ...(glossary ? [glossary.path] : []),
    registry.path,
    ...installedFiles(tree).owned,
  ]
}
