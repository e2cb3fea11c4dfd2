import { posix } from 'node:path'
import type { Dependency, Metadata, ModuleBlock, Realization } from '#schemas/metadata'
import { prettyJson } from '../../base/json.ts'
import { metadataPath, type SpecModule, type Specs } from '../load/model.ts'
import { markdownText } from '../markdown-text.ts'
import { readingOf } from '../reading/reading.ts'
import { type Identity, shortName } from './identity.ts'

const CHILDREN_HEADING = 'Child Modules'

/** As much of another Module as it takes to declare a relation to it. */
type Target = Pick<Identity, 'id' | 'title' | 'entry'>

export interface Relatives {
  providers: Target[]
  children: Target[]
}

/** The entry of a new Module that has no children yet. */
export function stubOf(identity: Identity, providers: SpecModule[], entries: string[]) {
  const targets = providers.map(({ id, block, entry }) => ({
    id,
    title: block.title,
    entry: entry.path,
  }))
  return stubAmong(identity, { providers: targets, children: [] }, entries)
}

/** The entry of a new Module. It states what was given, and says that the rest is unwritten. */
export function stubAmong(identity: Identity, relatives: Relatives, entries: string[]) {
  const { title, entry, realizationId } = identity
  const { sections, ...relations } = relationsOf(entry, relatives)
  const realization: Realization = {
    id: realizationId,
    type: 'realization',
    title: `${title} files`,
    meaning: `#${realizationId}`,
    entries,
  }
  const defines = entries.length > 0 ? [realization] : []
  return newEntry(identity, { ...relations, defines }, stubReading(identity, sections, entries))
}

/** The block of a new Module, and the two files of its entry. */
export function newEntry(
  { id, title, entry, documentId }: Pick<Identity, 'id' | 'title' | 'entry' | 'documentId'>,
  {
    contains,
    uses,
    defines,
  }: { contains: Dependency[]; uses: Dependency[]; defines: Realization[] },
  paragraphs: string[],
) {
  const block: ModuleBlock = {
    title,
    owns: [entry],
    contains,
    uses,
    includes: [],
    participates: [],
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
export function relationsOf(entry: string, { providers, children }: Relatives) {
  const uses = providers.map((provider) => {
    const prose = `This Module uses ${link(entry, provider)}. What it needs from there is not written down yet.`
    return explained(provider, `uses-${shortName(provider.id)}`, prose)
  })
  const contains = children.map((child) => containment(entry, child, containsAnchor(child)))
  const section = (heading: string, all: typeof uses) =>
    all.length > 0 ? [`## ${heading}`, ...all.map(({ passage }) => passage)] : []
  return {
    uses: uses.map(({ relation }) => relation),
    contains: contains.map(({ relation }) => relation),
    sections: { uses: section('Uses', uses), children: section(CHILDREN_HEADING, contains) },
  }
}

/** The parent's `contains` of a new Module, and the text for the end of its entry. */
export function childPassage(specs: Specs, parent: SpecModule, child: Identity) {
  const { anchors, markdown } = readingOf(specs, parent.entry)
  let anchor = containsAnchor(child)
  while (anchors.some((each) => each.id === anchor)) anchor += '-module'

  const lastHeading = markdown.blocks.findLast(({ kind }) => kind === 'heading')
  const heading = lastHeading?.content === CHILDREN_HEADING ? '' : `## ${CHILDREN_HEADING}\n\n`
  const { relation, passage } = containment(parent.entry.path, child, anchor)
  return { contains: relation, passage: heading + passage }
}

function stubReading(
  identity: Identity,
  sections: { uses: string[]; children: string[] },
  entries: string[],
): string[] {
  const files = anchored(
    identity.realizationId,
    'This Module binds the files that its metadata lists. What they do is not written down yet.',
  )
  return [
    `# ${markdownText(identity.title)}`,
    '## Purpose',
    'The purpose of this Module is not written down yet, so it makes no promise.',
    ...sections.uses,
    ...(entries.length > 0 ? ['## Files', files] : []),
    ...sections.children,
  ]
}

function containsAnchor({ id }: Target): string {
  return `contains-${shortName(id)}`
}

function containment(entry: string, child: Target, anchor: string) {
  const prose = `This Module contains ${link(entry, child)}. Its part in the whole is not written down yet.`
  return explained(child, anchor, prose)
}

function explained({ id }: Target, anchor: string, prose: string) {
  const relation: Dependency = { target: id, meaning: `#${anchor}` }
  return { relation, passage: anchored(anchor, prose) }
}

function anchored(anchor: string, prose: string): string {
  return `<a id="${anchor}"></a>${prose}`
}

function link(from: string, { entry, title }: Target): string {
  const names = posix.relative(`/${posix.dirname(from)}`, `/${entry}`).split('/')
  const href = names.map(encodeURIComponent).join('/').replace(/[()]/g, '\\$&')
  return `[${markdownText(title)}](${href})`
}
