import { Refusal } from '../../../base/errors/refusal.ts'
import type { SpecModule, Specs } from '../../load/model.ts'

/** The root Module. Validation only warns about several roots, so this picks the first in the registry. */
export function rootModule(specs: Specs): SpecModule {
  const [root] = childrenOf(specs, undefined)
  if (root) return root
  throw new Refusal({
    code: 'no_modules',
    detail: 'the registry has no Module, so there is nothing to publish',
    remedy: 'Register the root Module.',
    location: { path: specs.registry.path },
  })
}

/** The children in the order of `contains`. Without a Module, this returns the roots. */
export function childrenOf({ modules }: Specs, module: SpecModule | undefined): SpecModule[] {
  if (!module) return [...modules.values()].filter(({ parent }) => !parent)
  return module.block.contains.flatMap(({ target }) => modules.get(target) ?? [])
}

/** From the root down to `id` itself. */
export function pathFromRoot(specs: Specs, id: string | undefined): SpecModule[] {
  const module = id === undefined ? undefined : specs.modules.get(id)
  return module ? [...pathFromRoot(specs, module.parent), module] : []
}
