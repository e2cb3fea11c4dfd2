import { posix } from 'node:path'
import type { Dependency, Metadata, ModuleBlock, Realization } from '#schemas/metadata'
import { prettyJson } from '../../base/json.ts'
import { markdownText } from '../init/markdown-text.ts'
import { metadataPath, type SpecModule, type Specs } from '../load/model.ts'
import { readingOf } from '../reading/reading.ts'
import { type Identity, shortName } from './identity.ts'

const CHILDREN_HEADING = 'Child Modules'

/** The entry of a new Module. It states what was given, and says that the rest is unwritten. */
export function stubOf(identity: Identity, providers: SpecModule[], entries: string[]) {
  const { id, title, entry, documentId, realizationId } = identity
  const block: ModuleBlock = {
    title,
    owns: [entry],
    contains: [],
    uses: providers.map((provider) => ({
      target: provider.id,
      meaning: `#${usesAnchor(provider)}`,
    })),
    includes: [],
    participates: [],
  }
  const realization: Realization = {
    id: realizationId,
    type: 'realization',
    title: `${title} files`,
    meaning: `#${realizationId}`,
    entries,
  }
  const metadata: Metadata = {
    schema_version: 3,
    document: { id: documentId, owner: id, role: 'module' },
    module: block,
    defines: entries.length > 0 ? [realization] : [],
    relations: [],
  }
  const files = new Map([
    [entry, stubReading(identity, providers, entries)],
    [metadataPath(entry), prettyJson(metadata)],
  ])
  return { block, files }
}

/** The parent's `contains` of a new Module, and the text for the end of its entry. */
export function childPassage(specs: Specs, parent: SpecModule, { id, title, entry }: Identity) {
  const { anchors, markdown } = readingOf(specs, parent.entry)
  let anchor = `contains-${shortName(id)}`
  while (anchors.some((each) => each.id === anchor)) anchor += '-module'

  const lastHeading = markdown.blocks.findLast(({ kind }) => kind === 'heading')
  const heading = lastHeading?.content === CHILDREN_HEADING ? '' : `## ${CHILDREN_HEADING}\n\n`
  const child = link(parent.entry.path, entry, title)
  const prose = `This Module contains ${child}. Its part in the whole is not written down yet.`
  const contains: Dependency = { target: id, meaning: `#${anchor}` }
  return { contains, passage: heading + anchored(anchor, prose) }
}

function stubReading(identity: Identity, providers: SpecModule[], entries: string[]): string {
  const uses = providers.map((provider) => {
    const target = link(identity.entry, provider.entry.path, provider.block.title)
    const prose = `This Module uses ${target}. What it needs from there is not written down yet.`
    return anchored(usesAnchor(provider), prose)
  })
  const files = anchored(
    identity.realizationId,
    'This Module binds the files that its metadata lists. What they do is not written down yet.',
  )
  const blocks = [
    `# ${markdownText(identity.title)}`,
    '## Purpose',
    'The purpose of this Module is not written down yet, so it makes no promise.',
    ...(uses.length > 0 ? ['## Uses', ...uses] : []),
    ...(entries.length > 0 ? ['## Files', files] : []),
  ]
  return `${blocks.join('\n\n')}\n`
}

function usesAnchor({ id }: SpecModule): string {
  return `uses-${shortName(id)}`
}

function anchored(anchor: string, prose: string): string {
  return `<a id="${anchor}"></a>${prose}`
}

function link(from: string, to: string, title: string): string {
  const names = posix.relative(`/${posix.dirname(from)}`, `/${to}`).split('/')
  const href = names.map(encodeURIComponent).join('/').replace(/[()]/g, '\\$&')
  return `[${markdownText(title)}](${href})`
}
