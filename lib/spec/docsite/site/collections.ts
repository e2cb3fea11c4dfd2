import { posix } from 'node:path'
import type { SiteSettings } from '#schemas/docsite'
import { pathProblem, sortedByBytes } from '../../../base/files/paths.ts'
import type { Field, JsonFile } from '../../../base/json/json.ts'
import { SITE_FOLDER } from '../../../base/project/file-names.ts'
import { listed } from '../../../base/text/text.ts'
import type { Specs } from '../../load/model.ts'
import { slugOf } from '../html/ids.ts'
import { isReservedSegment, MODULES_PREFIX } from './routes.ts'

/** A folder of Markdown files that are not Specs, published as one tab. */
export interface Collection {
  label: string
  /** A project path with its slash. */
  folder: string
  /** What its routes start with: empty for the user documents, else a segment with its slash. */
  prefix: string
  documents: string[]
  /** Its other files, which are published as they are. */
  attachments: Set<string>
}

type Settings = JsonFile<SiteSettings>

export async function readCollections(specs: Specs, settings: Settings): Promise<Collection[]> {
  const { userDocs, customDocs = [] } = settings.value
  const collections: Collection[] = []
  if (userDocs) {
    const content = await listCollectionFiles(specs, settings, ['userDocs', 'path'], userDocs.path)
    collections.push({ label: userDocs.label ?? 'User documents', prefix: '', ...content })
  }
  for (const [index, { label, path, id = slugOf(label) }] of customDocs.entries()) {
    const prefix = `${id}/`
    const taken = [MODULES_PREFIX, ...collections.map((other) => other.prefix)]
    if (taken.includes(prefix) || isReservedSegment(id)) {
      const detail = `the address /${prefix} is taken`
      throw settings.refusal('invalid_site', ['customDocs', index], detail, 'Give it another "id".')
    }
    const content = await listCollectionFiles(specs, settings, ['customDocs', index, 'path'], path)
    if (collections.some(({ folder }) => folder === content.folder)) {
      const detail = `"${path}" is published by another tab`
      throw settings.refusal('invalid_site', ['customDocs', index], detail, 'Keep one of the two.')
    }
    collections.push({ label, prefix, ...content })
  }
  return collections.map((collection) => withoutInner(collection, collections))
}

/** A document has one page, on the tab of the innermost folder that holds it. */
function withoutInner(outer: Collection, all: Collection[]): Collection {
  const inner = all.filter((other) => other !== outer && other.folder.startsWith(outer.folder))
  const isOwn = (path: string) => !inner.some(({ folder }) => path.startsWith(folder))
  return { ...outer, documents: outer.documents.filter(isOwn) }
}

async function listCollectionFiles(
  specs: Specs,
  settings: Settings,
  field: Field,
  written: string,
) {
  const invalid = (detail: string) =>
    settings.refusal('invalid_site', field, detail, 'Name a folder from docsite/, like "../docs".')
  const folder = posix.join(SITE_FOLDER, written, '/').replace(/^\.\/$/, '')
  const held = [...specs.documents.keys()].filter((path) => path.startsWith(folder))
  if (held.length > 0) {
    throw settings.refusal(
      'spec_in_collection',
      field,
      `"${written}" holds registered Spec documents: ${listed(held, 3)}`,
      'Specs are published under Modules. Move them out, or name a folder without any.',
    )
  }
  if (pathProblem(folder) || specs.tree.kind(folder) !== 'folder') {
    throw invalid(`"${written}" is not a folder of the project`)
  }
  const files = sortedByBytes(new Set(await specs.tree.covered([folder])))
  const documents = files.filter((path) => path.endsWith('.md'))
  if (documents.length === 0) throw invalid(`"${written}" holds no .md file`)
  return { folder, documents, attachments: new Set(files.filter((path) => !path.endsWith('.md'))) }
}
