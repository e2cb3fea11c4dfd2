import type { PromiseChange } from '#schemas/grant-diff'
import { canonicalJson } from '../../base/files/digest.ts'
import { sortedByBytes } from '../../base/files/paths.ts'
import type { Specs } from '../load/model.ts'
import { readingOf } from '../reading/reading.ts'
import type { Change } from './change.ts'

/** The promises that a change adds, rewords or removes. To rewrap one, or move it within its Module, is no change. */
export async function findChangedPromises(
  specs: Specs,
  { paths, before }: Change,
): Promise<PromiseChange[]> {
  const sides = before ? [before, specs] : [specs]
  // A document may also enter or leave the Specs with no edit of its own.
  const withNewOwner = sides
    .flatMap(({ documents }) => [...documents.keys()])
    .filter((path) => before?.documents.get(path)?.owner !== specs.documents.get(path)?.owner)
  const touched = [...new Set([...paths, ...withNewOwner])]
  const now = await promisesIn(specs, touched)
  const then = before ? await promisesIn(before, touched) : undefined

  return sortedByBytes(new Set([...now.keys(), ...(then?.keys() ?? [])])).flatMap((id) => {
    const [was, is] = [then?.get(id), now.get(id)]
    const latest = is ?? was
    if (!latest || was?.words === is?.words) return []
    const { words: _, ...promise } = latest
    const change = was ? (is ? 'changed' : 'removed') : 'added'
    const reliant = sides.flatMap((side) => reliantOn(side, id, (was ?? latest).module))
    return { id, change, ...promise, relied_on_by: sortedByBytes(new Set(reliant)) } as const
  })
}

async function promisesIn(specs: Specs, paths: string[]) {
  const documents = paths.flatMap((path) => specs.documents.get(path) ?? [])
  await specs.tree.prefetch(documents.map(({ path }) => path))
  const all = documents.flatMap((document) =>
    readingOf(specs, document).promises.map(({ id, kind, title, block, body, contract }) => {
      const { owner: module, path } = document
      const said = contract ? [canonicalJson(contract)] : body.map(({ content }) => content)
      const words = [module, title, ...said].join(' ').replace(/\s+/g, ' ')
      return [id, { kind, title, module, path, line: block.line, words }] as const
    }),
  )
  return new Map(all)
}

/** A relation without `relies_on` relies on all that its target promises. */
function reliantOn({ modules }: Specs, id: string, owner: string): string[] {
  return [...modules.values()]
    .filter(
      ({ id: module, block: { uses, contains, participates } }) =>
        [...uses, ...contains].some(
          ({ target, relies_on }) => target === owner && (relies_on?.includes(id) ?? true),
        ) ||
        (module !== owner && participates.some(({ contract }) => contract === id)),
    )
    .map((module) => module.id)
}
