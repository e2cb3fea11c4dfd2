import type { ModuleDependency } from '#schemas/drift'
import type { SpecModule } from '../../load/model.ts'
import type { Codebase } from '../codebase/codebase.ts'
import type { Import } from '../codebase/imports.ts'

/** An import between two bound paths. */
export interface BoundImport
  extends Pick<Import, 'from' | 'line' | 'column' | 'isTypeOnly' | 'isTestOnly' | 'isDeclaration'> {
  to: string
  users: SpecModule[]
  providers: SpecModule[]
}

export function findBoundImports(codebase: Codebase, imports: Import[]): BoundImport[] {
  return imports.flatMap(
    ({ from, line, column, target, isTypeOnly, isTestOnly, isDeclaration }) => {
      if (typeof target !== 'object') return []
      const [users, providers] = [codebase.ownersOf(from), codebase.ownersOf(target.path)]
      if (users.length === 0 || providers.length === 0) return []
      return {
        from,
        line,
        column,
        to: target.path,
        users,
        providers,
        isTypeOnly,
        isTestOnly,
        isDeclaration,
      }
    },
  )
}

export function crossesModules({ users, providers }: BoundImport): boolean {
  return !users.some((user) => providers.includes(user))
}

/** A task that writes a shared file has the context of all its Modules, so one relation is enough. */
export function isDeclared({ users, providers }: BoundImport): boolean {
  return users.some((user) => providers.some((provider) => relationOf(user, provider)))
}

/** Only a direct relation counts, since only that puts the provider's Spec in the user's context. */
export function relationOf({ block }: SpecModule, provider: SpecModule) {
  const relations = ['uses', 'contains'] as const
  return relations.find((relation) => block[relation].some(({ target }) => target === provider.id))
}

/** Which Module imports from which, and how often, by `pairKey`. */
export function countDependencies(links: BoundImport[]): Map<string, ModuleDependency> {
  const dependencies = new Map<string, ModuleDependency>()
  for (const { users, providers } of links) {
    for (const user of users) {
      for (const provider of providers.filter((each) => each !== user)) {
        const pair = { from: user.id, to: provider.id }
        const dependency = dependencies.get(pairKey(pair)) ?? {
          ...pair,
          relation: relationOf(user, provider) ?? null,
          imports: 0,
        }
        dependency.imports++
        dependencies.set(pairKey(pair), dependency)
      }
    }
  }
  return dependencies
}

export function pairKey({ from, to }: { from: string; to: string }): string {
  return `${from}\0${to}`
}
