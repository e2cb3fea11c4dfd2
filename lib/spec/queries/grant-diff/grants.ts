/** Grants are compared by what they are made of, so a new file in a bound folder is no difference. */

import type { GrantChange } from '#schemas/grant-diff'
import { compareBytes, foldersAbove } from '../../../base/files/paths.ts'
import { covers } from '../../../base/ownership/entries.ts'
import type { Share } from '../../grant/sets.ts'
import { prefetchContexts, specContext } from '../../grant/spec-context.ts'
import type { SpecModule, Specs } from '../../load/model.ts'
import { declarationsOf } from '../why/declarations.ts'
import { codeBeyond } from './code.ts'

interface Aspect extends Pick<Share, 'holding' | 'level' | 'set'> {
  access: GrantChange['access']
  pathsOf(module: SpecModule, specs: Specs): string[]
}

const pathsOf = (documents: Iterable<{ path: string }>) => [...documents].map(({ path }) => path)

const ASPECTS: Aspect[] = [
  {
    ...{ holding: 'documents', level: 'rw', set: 'specScope', access: ['write'] },
    pathsOf: ({ documents }) => pathsOf(documents),
  },
  {
    ...{ holding: 'context', level: 'ro', set: 'specContext', access: ['read'] },
    pathsOf: (module, specs) =>
      pathsOf([...specContext(specs, module).keys()].filter(({ owner }) => owner !== module.id)),
  },
  {
    ...{ holding: 'externals', level: 'ro', set: 'external', access: ['read'] },
    pathsOf: ({ externals }) => externals,
  },
]

export async function grantChanges(
  before: Specs | undefined,
  after: Specs,
): Promise<GrantChange[]> {
  for (const specs of [before ?? [], after].flat()) {
    await prefetchContexts(specs, specs.modules.values())
  }
  return [
    ...changesTo(after, before, 'widen'),
    ...(before ? changesTo(before, after, 'narrow') : []),
  ].sort(
    (left, right) =>
      compareBytes(left.module ?? '~', right.module ?? '~') || compareBytes(left.path, right.path),
  )
}

function changesTo(specs: Specs, others: Specs | undefined, direction: GrantChange['direction']) {
  return [...codeBeyond(specs, others), ...beyond(specs, others)].map(
    ({ module, ...rest }): GrantChange => ({ module, direction, ...rest }),
  )
}

/** The documents and external material that `specs` give and `others` do not. */
function beyond(specs: Specs, others: Specs | undefined) {
  return [...specs.modules.values()].flatMap((module) => {
    const twin = others?.modules.get(module.id)
    return ASPECTS.flatMap((aspect) => {
      const known = new Set(others && twin ? aspect.pathsOf(twin, others) : [])
      const share = { ...aspect, of: 'bound' as const, modules: [module] }
      return [...new Set(aspect.pathsOf(module, specs))]
        .filter((path) => !isWithinAny(path, known))
        .map((path) => {
          const declarations = declarationsOf(specs, [{ share, module, written: path }])
          return { module: module.id, access: aspect.access, path, declarations }
        })
    })
  })
}

function isWithinAny(path: string, entries: Set<string>): boolean {
  return entries.has(path) || foldersAbove(path).some((it) => entries.has(it) && covers(it, path))
}
