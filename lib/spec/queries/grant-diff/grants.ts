/** Grants are compared by what they are made of, so a new file in a bound folder is no difference. */

import type { GrantChange } from '#schemas/grant-diff'
import { compareBytes, foldersAbove } from '../../../base/files/paths.ts'
import { covers } from '../../../base/ownership/entries.ts'
import type { GrantComponent } from '../../grant/sets.ts'
import { prefetchContexts, selectSpecContext } from '../../grant/spec-context.ts'
import type { SpecModule, Specs } from '../../load/model.ts'
import { findFormerIds, normalizeIds } from '../successors.ts'
import { locateDeclarations } from '../why/declarations.ts'
import { findCodeGains } from './code.ts'

interface Aspect extends Pick<GrantComponent, 'origin' | 'level' | 'set'> {
  access: GrantChange['access']
  pathsOf(module: SpecModule, specs: Specs): string[]
}

const pathsOf = (documents: Iterable<{ path: string }>) => [...documents].map(({ path }) => path)

const ASPECTS: Aspect[] = [
  {
    ...{ origin: 'documents', level: 'rw', set: 'specScope', access: ['write'] },
    pathsOf: ({ documents }) => pathsOf(documents),
  },
  {
    ...{ origin: 'context', level: 'ro', set: 'specContext', access: ['read'] },
    pathsOf: (module, specs) =>
      pathsOf(
        [...selectSpecContext(specs, module).keys()].filter(({ owner }) => owner !== module.id),
      ),
  },
  {
    ...{ origin: 'externals', level: 'ro', set: 'external', access: ['read'] },
    pathsOf: ({ externals }) => externals,
  },
]

export async function findGrantChanges(
  before: Specs | undefined,
  after: Specs,
): Promise<GrantChange[]> {
  for (const specs of [before ?? [], after].flat()) {
    await prefetchContexts(specs, specs.modules.values())
  }
  const formerIds = before ? findFormerIds(before, after) : new Map<string, string>()
  const renamed = new Map([...formerIds].map(([id, former]) => [former, id]))
  return [
    ...changesTo(after, before, 'widen', renamed),
    ...(before ? changesTo(before, after, 'narrow', renamed) : []),
  ].sort(
    (left, right) =>
      compareBytes(left.module ?? '~', right.module ?? '~') || compareBytes(left.path, right.path),
  )
}

/** `renamed` has the new id of each Module that the change renames. Such a Module is the same on both sides. */
function changesTo(
  specs: Specs,
  others: Specs | undefined,
  direction: GrantChange['direction'],
  renamed: Map<string, string>,
) {
  return [
    ...findCodeGains(specs, others, renamed),
    ...findDocumentGains(specs, others, renamed),
  ].map(({ module, ...rest }): GrantChange => ({ module, direction, ...rest }))
}

/** The documents and external material that `specs` give and `others` do not. */
function findDocumentGains(specs: Specs, others: Specs | undefined, renamed: Map<string, string>) {
  const keyOf = ({ id }: { id: string }) => normalizeIds(id, renamed)
  const paths = new Map([...specs.documents.values()].map((each) => [keyOf(each), each.path]))
  const twins = new Map(
    [...(others?.modules.values() ?? [])].map((it) => [renamed.get(it.id) ?? it.id, it]),
  )
  const followMove = (path: string) => {
    const document = specs.documents.has(path) ? undefined : others?.documents.get(path)
    return (document && paths.get(keyOf(document))) ?? path
  }
  return [...specs.modules.values()].flatMap((module) => {
    const twin = twins.get(renamed.get(module.id) ?? module.id)
    return ASPECTS.flatMap((aspect) => {
      const known = new Set(others && twin ? aspect.pathsOf(twin, others).map(followMove) : [])
      const component = { ...aspect, of: 'bound' as const, modules: [module] }
      return [...new Set(aspect.pathsOf(module, specs))]
        .filter((path) => !isWithinAny(path, known))
        .map((path) => {
          const declarations = locateDeclarations(specs, [{ component, module, written: path }])
          return { module: module.id, access: aspect.access, path, declarations }
        })
    })
  })
}

function isWithinAny(path: string, entries: Set<string>): boolean {
  return entries.has(path) || foldersAbove(path).some((it) => entries.has(it) && covers(it, path))
}
