import { listed, singleSpaced } from '../../../base/text/text.ts'
import type { SpecModule, Specs } from '../../load/model.ts'
import { type DeclaredBan, listBansOn } from './bans.ts'
import { hidesFrom } from './interfaces.ts'
import { isWithinModule, withAncestors } from './nesting.ts'

/**
 * One sentence for each rule that the imports of `user` must keep, for a person or an agent. Of the
 * interfaces, it names those of the Module itself and of the Modules that it uses or contains.
 */
export function describeImportRules(specs: Specs, user: SpecModule): string[] {
  const { id, block } = user
  const isForOthers = ({ target, by }: DeclaredBan) =>
    !isWithinModule(specs, user, target) || isWithinModule(specs, by, target)
  const bans = listBansOn(specs, user)
    .filter(isForOthers)
    .map(({ kind, target, reason, by }) => {
      const what = kind === 'package' ? `the package ${target}` : target
      const who = by === user ? '' : `, as ${by.id} says`
      return `${id} must not import ${what}${who}: "${singleSpaced(reason)}"`
    })
  const limits = block.uses.flatMap(({ target, only }) =>
    only ? `${id} may import ${target} only ${only === 'tests' ? 'in tests' : 'for types'}` : [],
  )
  const providers = [...block.uses, ...block.contains].flatMap(
    ({ target }) => specs.modules.get(target) ?? [],
  )
  const hiders = providers.flatMap((provider) =>
    withAncestors(specs, provider).filter(
      (hider) => hider.block.exposes && hidesFrom(specs, hider, user, provider),
    ),
  )
  const interfaces = [...new Set(hiders)].map(
    (hider) => `${id} may import ${describeExposed(hider)} of ${hider.id}`,
  )
  const own = block.exposes ? [`Other Modules may import ${describeExposed(user)} of ${id}`] : []
  return [...bans, ...limits, ...interfaces, ...own]
}

function describeExposed({ block: { exposes = [] } }: SpecModule): string {
  return exposes.length > 0 ? `only ${listed(exposes, 30)}` : 'no file'
}
