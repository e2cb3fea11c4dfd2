/**
 * Recognizes the edits that `fix` and `module add` make to the Specs of a Module outside the task. It goes by
 * their effect, because they may have been made and committed at any time during the task.
 */
import type { Dependency, Metadata, Realization } from '#schemas/metadata'
import { canonicalJson } from '../../../base/files/digest.ts'
import { modulesNeededFor } from '../../../base/ownership/ownership.ts'
import { identifyStockSentence, STOCK_HEADINGS } from '../../edit/stock-sentences.ts'
import { ownershipOf } from '../../grant/bindings.ts'
import type { SpecBinding, SpecDocument, Specs } from '../../load/model.ts'
import type { SpecsChange } from './changes.ts'

type IsOwn = (module: string) => boolean

/** Whether all that changed in the document at `path`, and in its metadata, is such an edit. */
export async function isUpkeep(change: SpecsChange, path: string, isOwn: IsOwn): Promise<boolean> {
  const { before, after } = change
  const [was, is] = [before.documents.get(path), after.documents.get(path)]
  if (!was || !is) return false
  await Promise.all([before, after].map(({ tree }) => tree.prefetch([path])))
  const [old, now] = [was.metadata.value, is.metadata.value]
  const oldIds = listRealizationIds(old)
  const keptIds = listRealizationIds(now).filter((id) => oldIds.includes(id))
  const added = (key: 'contains' | 'uses') =>
    (now.module?.[key] ?? []).filter(
      ({ target }) => !old.module?.[key].some((each) => each.target === target),
    )
  const [children, uses] = [added('contains'), added('uses')]
  const oldText = before.tree.text(path) ?? ''
  const dropped = (old.module?.uses ?? []).filter(
    ({ target, meaning, relies_on }) =>
      !now.module?.uses.some((each) => each.target === target) &&
      !relies_on &&
      paragraphsOf(oldText).some((it) => isExplanation(it, meaning) && identifyStockSentence(it)),
  )
  const realizations = (now.defines ?? []).filter(({ id }) => !keptIds.includes(id))
  const additions = [...children, ...uses, ...realizations]
  return (
    describeRest(old, keptIds, dropped) === describeRest(now, keptIds, [...children, ...uses]) &&
    children.every(({ target }) => !before.modules.has(target)) &&
    realizations.every(({ open }) => !open) &&
    onlyExplains(additions, oldText, after.tree.text(path) ?? '') &&
    (await keepsOwners(change, was, isOwn)) &&
    (await followImports(change, is.owner, uses, dropped))
  )
}

function listRealizationIds({ defines = [] }: Metadata): string[] {
  return defines.map(({ id }) => id)
}

/** The metadata without what upkeep may change. */
function describeRest(
  { module, defines = [], ...rest }: Metadata,
  ids: string[],
  added: Dependency[],
) {
  const withoutAdded = (relations: Dependency[]) => relations.filter((it) => !added.includes(it))
  return canonicalJson({
    ...rest,
    module: module
      ? // Whether an interface was widened is judged separately, whoever did it.
        {
          ...module,
          exposes: null,
          contains: withoutAdded(module.contains),
          uses: withoutAdded(module.uses),
        }
      : null,
    defines: defines
      .filter(({ id }) => ids.includes(id))
      .map(({ entries: _entries, patterns: _patterns, trees: _trees, ...kept }) => kept),
  })
}

/** Whether the text has only gained the paragraphs that explain `additions`, and lost only stock sentences. */
function onlyExplains(additions: (Dependency | Realization)[], old: string, now: string): boolean {
  const isAuthored = (paragraph: string) =>
    !identifyStockSentence(paragraph) &&
    !Object.values(STOCK_HEADINGS).some((heading) => paragraph === `## ${heading}`)
  const isAddition = (paragraph = '') =>
    additions.some(({ meaning }) => isExplanation(paragraph, meaning))
  const expected = paragraphsOf(old).filter(isAuthored)
  const paragraphs = paragraphsOf(now)
  let matched = 0
  for (const [index, paragraph] of paragraphs.entries()) {
    const isItsHeading = () => /^## .*$/.test(paragraph) && isAddition(paragraphs[index + 1])
    if (paragraph === expected[matched]) matched++
    else if (isAuthored(paragraph) && !isAddition(paragraph) && !isItsHeading()) return false
  }
  return matched === expected.length
}

function paragraphsOf(text: string): string[] {
  return text.trim().split(/\s*\n\s*\n/)
}

function isExplanation(paragraph: string, meaning: string): boolean {
  return !/\n\s*#/.test(paragraph) && paragraph.startsWith(`<a id="${meaning.slice(1)}"></a>`)
}

/**
 * Whether the Module still owns those of its files that are left, and has gained none but new files and
 * files without an owner. A new Module may take an open file.
 */
async function keepsOwners({ before, after }: SpecsChange, { owner }: SpecDocument, isOwn: IsOwn) {
  const [{ files: oldFiles }, { files }] = [await before.tree.listing(), await after.tree.listing()]
  const existed = new Set(oldFiles)
  const isOwners = ({ module }: SpecBinding) => module === owner
  const keyOf = ({ kind, path, open }: SpecBinding) => `${kind} ${Boolean(open)} ${path}`
  const keysIn = ({ modules }: Specs) => new Set(modules.get(owner)?.bindings.map(keyOf))
  const [oldKeys, keys] = [keysIn(before), keysIn(after)]
  const unused = new Set([...keys].filter((key) => !oldKeys.has(key)))
  for (const path of files) {
    const [was, is] = [ownershipOf(before).of(path), ownershipOf(after).of(path)]
    const [had, has] = [was.find(isOwners), is.find(isOwners)]
    for (const binding of is.filter(isOwners)) unused.delete(keyOf(binding))
    if (!existed.has(path) || was.length === 0) continue
    const [wasClosed, isClosed] = [was, is].map((it) => modulesNeededFor(path, it).includes(owner))
    if (has && (had ? wasClosed !== isClosed : !oldKeys.has(keyOf(has)))) return false
    if (has || !had || !wasClosed) continue
    // The task's own Specs can take a file with no edit here. That is not this document's change.
    const isTakenByTask = is.some(({ module }) => isOwn(module) && before.modules.has(module))
    if (!isTakenByTask || !keys.has(keyOf(had))) return false
  }
  return unused.size === 0
}

/** Upkeep declares only what the code imports, and drops only what it does not. */
async function followImports(
  { root, after }: SpecsChange,
  user: string,
  added: Dependency[],
  dropped: Dependency[],
) {
  if (added.length + dropped.length === 0) return true
  const { analyzeImports } = await import('../../drift/analyze.ts')
  const { dependencies } = await analyzeImports(after, root, root, [])
  const isImported = ({ target }: Dependency) =>
    dependencies.some(({ from, to }) => from === user && to === target)
  return added.every(isImported) && !dropped.some(isImported)
}
