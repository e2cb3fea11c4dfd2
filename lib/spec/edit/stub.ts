import { posix } from 'node:path'
import type { Dependency, Metadata, ModuleBlock, Realization, Use } from '#schemas/metadata'
import { prettyJson } from '../../base/json/json.ts'
import { metadataPath, type SpecModule, type Specs } from '../load/model.ts'
import { escapeMarkdown, escapeProse } from '../markdown-text.ts'
import { readingOf } from '../reading/reading.ts'
import { type ModuleIdentity, shortName } from './identity.ts'
import type { PendingEdits } from './pending-edits.ts'
import { buildRealizations, type NewRealization, type PathLists } from './realizations.ts'
import { identifyStockSentence, STOCK, STOCK_HEADINGS, STOCK_RELATIONS } from './stock-sentences.ts'

const USES_HEADING = STOCK_HEADINGS.uses
const CHILDREN_HEADING = STOCK_HEADINGS.contains

/** What is needed of another Module to declare a relation to it. */
type Target = Pick<ModuleIdentity, 'id' | 'title' | 'entry'>

export interface RelatedModules {
  providers: Target[]
  children: Target[]
}

export function targetOf({ id, block, entry }: SpecModule): Target {
  return { id, title: block.title, entry: entry.path }
}

/** The entry of a new Module. It states what was given, and says that the rest is unwritten. */
export function buildStub(
  identity: ModuleIdentity,
  relatives: RelatedModules,
  files: PathLists,
  others: NewRealization[] = [],
) {
  const { title, entry } = identity
  const { sections, ...relations } = buildRelations(entry, relatives)
  const { defines, passages } = buildRealizations([
    { ...filesRealization(identity), ...files },
    ...others,
  ])
  const { purpose } = STOCK
  const reading = buildReading({ title, purpose, sections, passages })
  return buildEntry(identity, { ...relations, defines }, reading)
}

interface ReadingParts {
  title: string
  purpose: string
  sections: ReturnType<typeof buildRelations>['sections']
  /** Those that describe the Module's files. */
  passages: string[]
}

/** The paragraphs of a new Module's entry. */
export function buildReading({ title, purpose, sections, passages }: ReadingParts): string[] {
  return [
    `# ${escapeMarkdown(title)}`,
    '## Purpose',
    purpose,
    ...sections.uses,
    ...(passages.length > 0 ? ['## Files', ...passages] : []),
    ...sections.children,
  ]
}

export function filesRealization({
  realizationId,
  title,
}: Pick<ModuleIdentity, 'realizationId' | 'title'>) {
  return { id: realizationId, title: `${title} files`, prose: STOCK.files }
}

/** The block of a new Module, and the two files of its entry. */
export function buildEntry(
  { id, title, entry, documentId }: Pick<ModuleIdentity, 'id' | 'title' | 'entry' | 'documentId'>,
  {
    contains,
    uses,
    defines,
    glossary,
  }: { contains: Dependency[]; uses: Dependency[]; defines: Realization[]; glossary?: string },
  paragraphs: string[],
) {
  const block: ModuleBlock = {
    title,
    owns: [entry],
    contains,
    uses,
    includes: [],
    participates: [],
    ...(glossary && { glossary }),
  }
  const metadata: Metadata = {
    schema_version: 3,
    document: { id: documentId, owner: id, role: 'module' },
    module: block,
    defines,
    relations: [],
  }
  const files = new Map([
    [entry, `${paragraphs.join('\n\n')}\n`],
    [metadataPath(entry), prettyJson(metadata)],
  ])
  return { block, files }
}

/** The relations of a new entry, and the sections of its reading that they point to. */
export function buildRelations(entry: string, { providers, children }: RelatedModules) {
  const uses = providers.map((provider) => usesRelation(entry, provider, usesAnchor(provider)))
  const contains = children.map((child) => containsRelation(entry, child, containsAnchor(child)))
  const section = (heading: string, all: typeof uses) =>
    all.length > 0 ? [`## ${heading}`, ...all.map(({ passage }) => passage)] : []
  return {
    uses: uses.map(({ relation }) => relation),
    contains: contains.map(({ relation }) => relation),
    sections: { uses: section(USES_HEADING, uses), children: section(CHILDREN_HEADING, contains) },
  }
}

/** The parent's `contains` of a new Module, and the text for the end of its entry. */
export function childPassage(specs: Specs, parent: SpecModule, child: ModuleIdentity) {
  const anchor = freeAnchor(specs, parent, containsAnchor(child))
  const { relation, passage } = containsRelation(parent.entry.path, child, anchor)
  return {
    contains: relation,
    passage: headingUnlessLast(specs, parent, CHILDREN_HEADING) + passage,
  }
}

/** Adds `uses` to a Module, each with a sentence at the end of the section that explains its `uses`. */
export function addUses(
  edits: PendingEdits,
  specs: Specs,
  user: SpecModule,
  providers: SpecModule[],
  { only, reason }: Pick<Use, 'only'> & { reason?: string } = {},
): void {
  const { path, metadata } = user.entry
  const all = providers
    .map(targetOf)
    .map((target) =>
      usesRelation(path, target, freeAnchor(specs, user, usesAnchor(target)), reason),
    )
  for (const { relation } of all) {
    edits.setJson(metadata, ['module', 'uses', -1], { ...relation, ...(only && { only }) })
  }

  const text = all.map(({ passage }) => passage).join('\n\n')
  const headings = readingOf(specs, user.entry).markdown.blocks.filter(
    ({ kind }) => kind === 'heading',
  )
  const section = headings.findIndex(({ content }) => content === USES_HEADING)
  const next = section < 0 ? undefined : headings[section + 1]
  if (next) edits.insertAbove(path, next.line, text)
  else edits.append(path, headingUnlessLast(specs, user, USES_HEADING) + text)
}

/** Removes the sentence that `addUses` wrote, and a heading with nothing else below it. False if someone has edited it. */
export function removeUsesStub(
  edits: PendingEdits,
  specs: Specs,
  { entry }: SpecModule,
  { meaning }: Use,
): boolean {
  const [block] =
    readingOf(specs, entry).anchors.find(({ id }) => `#${id}` === meaning)?.blocks ?? []
  if (!block || identifyStockSentence(block.content) !== 'uses') return false
  edits.edit(entry.path, (text) => {
    const body = text.trimEnd()
    const paragraphs = body.split(/(?<![\r\n])(?=(?:\r?\n){2})/)
    const index = paragraphs.findIndex((each) => each.trim() === block.content)
    if (index < 0) return text
    const isLast = /^\s*(?:##? |$)/.test(paragraphs[index + 1] ?? '')
    const isAlone = isLast && paragraphs[index - 1]?.trim() === `## ${USES_HEADING}`
    paragraphs.splice(isAlone ? index - 1 : index, isAlone ? 2 : 1)
    return paragraphs.join('') + text.slice(body.length)
  })
  return true
}

function freeAnchor(specs: Specs, { entry }: SpecModule, wanted: string): string {
  const { anchors } = readingOf(specs, entry)
  let anchor = wanted
  while (anchors.some(({ id }) => id === anchor)) anchor += '-module'
  return anchor
}

function headingUnlessLast(specs: Specs, { entry }: SpecModule, heading: string): string {
  const last = readingOf(specs, entry).markdown.blocks.findLast(({ kind }) => kind === 'heading')
  return last?.content === heading ? '' : `## ${heading}\n\n`
}

function usesAnchor({ id }: Target): string {
  return `uses-${shortName(id)}`
}

function usesRelation(entry: string, provider: Target, anchor: string, reason?: string) {
  const target = link(entry, provider)
  const prose = reason
    ? `This Module uses ${target}. ${escapeProse(reason)}`
    : STOCK_RELATIONS.uses.join(target)
  return relationWithPassage(provider, anchor, prose)
}

function containsAnchor({ id }: Target): string {
  return `contains-${shortName(id)}`
}

function containsRelation(entry: string, child: Target, anchor: string) {
  const prose = STOCK_RELATIONS.contains.join(link(entry, child))
  return relationWithPassage(child, anchor, prose)
}

function relationWithPassage({ id }: Target, anchor: string, prose: string) {
  const relation: Dependency = { target: id, meaning: `#${anchor}` }
  return { relation, passage: anchored(anchor, prose) }
}

function anchored(anchor: string, prose: string): string {
  return `<a id="${anchor}"></a>${prose}`
}

export function link(from: string, { entry, title }: Target): string {
  const names = posix.relative(`/${posix.dirname(from)}`, `/${entry}`).split('/')
  const href = names.map(encodeURIComponent).join('/').replace(/[()]/g, '\\$&')
  return `[${escapeMarkdown(title)}](${href})`
}
