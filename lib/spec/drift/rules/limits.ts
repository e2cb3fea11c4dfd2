/** The `only` of a `uses`. */
import type { Use } from '#schemas/metadata'
import type { SpecModule, Specs } from '../../load/model.ts'
import { roleOfFile } from '../../tests/file-roles.ts'
import type { Import } from '../codebase/imports.ts'
import { relationOf } from './module-imports.ts'
import { isWithinModule, withAncestors } from './nesting.ts'

export interface Limit {
  only: NonNullable<Use['only']>
  /** The Module that declares it, and the one that it names. */
  by: SpecModule
  target: string
  index: number
}

const TYPE_DECLARATIONS = /\.(?:d\.[cm]?ts|pyi)$/

/**
 * Where two Modules have no relation of their own, a limit between the Modules around them holds.
 * Otherwise `fix --uses` could declare a way round it.
 */
export function findLimit(specs: Specs, user: SpecModule, provider: SpecModule): Limit | undefined {
  const isDirect = relationOf(user, provider) !== undefined
  for (const by of isDirect ? [user] : withAncestors(specs, user)) {
    for (const { id: target } of isDirect ? [provider] : withAncestors(specs, provider)) {
      if (!isDirect && isWithinModule(specs, user, target)) break
      const index = by.block.uses.findIndex((use) => use.target === target)
      const use = by.block.uses[index]
      if (use) return use.only && { only: use.only, by, target, index }
    }
  }
  return undefined
}

export function keepsLimit({ only }: Limit, each: Import): boolean {
  return only === 'tests' ? isInTest(each) : isOfTypes(each)
}

export function isInTest({ from, isTestOnly }: Pick<Import, 'from' | 'isTestOnly'>): boolean {
  return isTestOnly === true || ['test', 'test-settings'].includes(roleOfFile(from))
}

export function isOfTypes({ from, isTypeOnly }: Pick<Import, 'from' | 'isTypeOnly'>): boolean {
  return isTypeOnly === true || TYPE_DECLARATIONS.test(from)
}
