/** Grants are compared by what they are made of, so a new file in a bound folder is no difference. */
import type { GrantChange } from '#schemas/grant-diff'
import { covers } from '../../../base/coverage.ts'
import { compareBytes, foldersAbove } from '../../../base/paths.ts'
import type { Share } from '../../grant/sets.ts'
import { prefetchContexts, specContext } from '../../grant/spec-context.ts'
import type { SpecModule, Specs } from '../../load/model.ts'
import { declarationsOf } from '../why/declarations.ts'

interface Aspect extends Pick<Share, 'holding' | 'level' | 'set'> {
  access: GrantChange['access']
  pathsOf(module: SpecModule, specs: Specs): string[]
}

const pathsOf = (documents: Iterable<{ path: string }>) => [...documents].map(({ path }) => path)

const CODE: Aspect = {
  ...{ holding: 'entries', level: 'rw', set: 'codeScope', access: ['write', 'see'] },
  pathsOf: ({ entries }) => entries,
}

const ASPECTS: Aspect[] = [
  CODE,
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

const PROJECT_CODE: Aspect = { ...CODE, level: 'ro', set: 'projectCode', access: ['read', 'see'] }

export async function grantChanges(
  before: Specs | undefined,
  after: Specs,
): Promise<GrantChange[]> {
  for (const specs of [before ?? [], after].flat()) {
    await prefetchContexts(specs, specs.modules.values())
  }
  return [
    ...beyond(after, before, 'widen'),
    ...(before ? beyond(before, after, 'narrow') : []),
  ].sort(
    (left, right) =>
      compareBytes(left.module ?? '~', right.module ?? '~') || compareBytes(left.path, right.path),
  )
}

/** What `specs` give and `others` do not. */
function beyond(specs: Specs, others: Specs | undefined, direction: GrantChange['direction']) {
  const outside = (aspect: Aspect, module: SpecModule, known: Set<string>) =>
    [...new Set(aspect.pathsOf(module, specs))]
      .filter((path) => !isWithinAny(path, known))
      .map((path): GrantChange => {
        const ground = {
          share: { ...aspect, of: 'bound' as const, modules: [module] },
          module,
          written: path,
        }
        const declarations = declarationsOf(specs, [ground])
        const who = aspect === PROJECT_CODE ? null : module.id
        return { module: who, direction, access: aspect.access, path, declarations }
      })
  const allCode = new Set([...(others?.modules.values() ?? [])].flatMap(({ entries }) => entries))
  return [...specs.modules.values()].flatMap((module) => {
    const twin = others?.modules.get(module.id)
    const knownOf = (aspect: Aspect) => new Set(others && twin ? aspect.pathsOf(twin, others) : [])
    return [
      ...ASPECTS.flatMap((aspect) => outside(aspect, module, knownOf(aspect))),
      ...outside(PROJECT_CODE, module, allCode),
    ]
  })
}

function isWithinAny(path: string, entries: Set<string>): boolean {
  return entries.has(path) || foldersAbove(path).some((it) => entries.has(it) && covers(it, path))
}
