import type { PromiseChange } from '#schemas/grant-diff'
import { groupBy } from '../../base/collections.ts'
import { canonicalJson } from '../../base/files/digest.ts'
import { sortedByBytes } from '../../base/files/paths.ts'
import { singleSpaced } from '../../base/text/text.ts'
import { Faults } from '../load/faults.ts'
import type { SpecDocument, Specs } from '../load/model.ts'
import { readingOf } from '../reading/reading.ts'
import type { Change } from './change.ts'
import { findSuccessorsSince, mayBeRenamed, normalizeIds, replaceIds } from './successors.ts'

const LINK = /\[([^[\]]*)\]\([^()]*\)/g

/** The promises that a change adds, rewords or removes. To rewrap one, or move it within its Module, is no change. */
export async function findChangedPromises(specs: Specs, change: Change): Promise<PromiseChange[]> {
  return (await comparePromises(specs, change)).map(({ saysTheSame: _, ...promise }) => promise)
}

/** The same. One `saysTheSame` if only its title, its Module or the targets of its links differ. */
export async function comparePromises(
  specs: Specs,
  change: Pick<Change, 'paths' | 'before'>,
): Promise<(PromiseChange & { saysTheSame: boolean })[]> {
  const sides = change.before ? [change.before, specs] : [specs]
  const { now, earlier } = await readBothSides(specs, change)

  return sortedByBytes(new Set([...now.keys(), ...earlier.keys()])).flatMap((id) => {
    const [was, is] = [earlier.get(id), now.get(id)]
    const latest = is ?? was
    if (!latest || was?.words === is?.words) return []
    const { words: _words, statement: _statement, ...promise } = latest
    const kind = was ? (is ? 'changed' : 'removed') : 'added'
    const reliant = sides.flatMap((side) => reliantOn(side, id, (was ?? latest).module))
    const saysTheSame = was?.statement === is?.statement
    return {
      id,
      change: kind,
      ...promise,
      relied_on_by: sortedByBytes(new Set(reliant)),
      saysTheSame,
    } as const
  })
}

/** The new id of each promise that got one because its Module was renamed or merged. */
export async function findRenamedPromises(specs: Specs, change: Pick<Change, 'paths' | 'before'>) {
  const hasSuccessors = change.before && findSuccessorsSince(change.before, specs).size > 0
  return hasSuccessors ? (await readBothSides(specs, change)).renamed : new Map<string, string>()
}

/** `earlier` has each of the base's promises under the id that it has now. */
async function readBothSides(specs: Specs, { paths, before }: Pick<Change, 'paths' | 'before'>) {
  // A document may also enter or leave the Specs with no edit of its own.
  const withNewOwner = (before ? [before, specs] : [specs])
    .flatMap(({ documents }) => [...documents.keys()])
    .filter((path) => before?.documents.get(path)?.owner !== specs.documents.get(path)?.owner)
  const touched = [...new Set([...paths, ...withNewOwner])]
  const successors = before ? findSuccessorsSince(before, specs) : new Map<string, string>()
  const current = await promisesIn(specs, touched)
  const former = before ? await promisesIn(before, touched, true) : []
  const renamed = pairRenamedPromises(former, current, successors)

  const describe = ({ id, said, ...promise }: ReadPromise, rename = (each: string) => each) => {
    const module = successors.get(promise.module) ?? promise.module
    const text = normalizeIds(replaceIds(said, rename), successors)
    const statement = singleSpaced(text.replace(LINK, '$1'))
    // The documents of a renamed or merged Module move, and the links follow them.
    const words = singleSpaced(
      [module, promise.title, successors.size > 0 ? statement : text].join(' '),
    )
    return [rename(id), { ...promise, words, statement }] as const
  }
  return {
    renamed,
    now: new Map(current.map((each) => describe(each))),
    earlier: new Map(former.map((each) => describe(each, (id) => renamed.get(id) ?? id))),
  }
}

/** Where two new ids fit, the one with the same title is meant. */
function pairRenamedPromises(
  former: ReadPromise[],
  current: ReadPromise[],
  successors: Map<string, string>,
) {
  const [formerIds, currentIds] = [former, current].map((all) => new Set(all.map(({ id }) => id)))
  const added = groupBy(
    current.filter(({ id }) => !formerIds?.has(id)),
    ({ module }) => module,
  )
  const renamed = new Map<string, string>()
  for (const { id, module, title } of former.filter((each) => !currentIds?.has(each.id))) {
    const candidates = added.get(successors.get(module) ?? '') ?? []
    const fitting = candidates.filter((each) => mayBeRenamed(id, module, each.id))
    fitting.sort((left, right) => left.id.length - right.id.length)
    const found = fitting.find((each) => each.title === title) ?? fitting[0]
    if (!found) continue
    renamed.set(id, found.id)
    candidates.splice(candidates.indexOf(found), 1)
  }
  return renamed
}

type ReadPromise = Awaited<ReturnType<typeof promisesIn>>[number]

async function promisesIn(specs: Specs, paths: string[], isBase = false) {
  const documents = paths.flatMap((path) => specs.documents.get(path) ?? [])
  await specs.tree.prefetch(documents.map(({ path }) => path))
  return documents.flatMap((document) =>
    readPromises(specs, document, isBase).map(({ id, kind, title, block, body, contract }) => {
      const { owner: module, path } = document
      const said = contract ? canonicalJson(contract) : body.map(({ content }) => content).join(' ')
      return { id, kind, title, module, path, line: block.line, said }
    }),
  )
}

/** An unreadable document of the base has none, so that a change can repair it. */
function readPromises(specs: Specs, document: SpecDocument, isBase: boolean) {
  const read = () => readingOf(specs, document).promises
  return isBase ? (new Faults().attempt('document.pair', document.owner, read) ?? []) : read()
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
