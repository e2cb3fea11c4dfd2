import type { Glossary } from '#schemas/glossary'
import { statIfPresent } from '../../../base/files/files.ts'
import { nameOf } from '../../../base/files/paths.ts'
import { isReserved } from '../../../base/ownership/entries.ts'
import { installedFiles } from '../../load/configuration.ts'
import { filesOf, metadataPath, type SpecDocument } from '../../load/model.ts'
import type { Draft } from '../draft/draft.ts'
import { type MarkdownMove, rewriteMarkdown } from './markdown.ts'
import { rewriteGlossary, rewriteMetadata } from './metadata.ts'
import type { Renaming } from './renaming.ts'

/** Far larger than any page that a person writes. */
const LARGEST_PAGE = 4 * 2 ** 20

/** Updates every document, the glossary and the project's other Markdown, and moves the documents' files. */
export async function rewriteReferences(draft: Draft, renaming: Renaming): Promise<void> {
  const { edits, specs } = draft
  for (const path of specs.documents.keys()) renaming.documents.add(path)
  await rewriteOtherPages(draft, renaming)
  for (const document of specs.documents.values()) rewriteDocument(draft, document, renaming)
  const glossary = specs.glossary?.file?.path
  if (glossary) edits.editJson<Glossary>(glossary, (value) => rewriteGlossary(value, renaming))
  draft.record(renaming.ids, renaming.files)
}

function rewriteDocument(draft: Draft, { path, metadata }: SpecDocument, renaming: Renaming): void {
  const { edits } = draft
  if (renaming.files.get(path) === null) {
    for (const file of filesOf({ path })) edits.remove(file)
    return
  }
  const to = renaming.path(path)
  const kind = metadata.value.document.role === 'module' ? 'design' : 'promises'
  edits.edit(path, (text) => rewriteMarkdown(text, { renaming, from: path, to, kind }))
  draft.editMetadata(path, (value) => rewriteMetadata(value, path, renaming))
  if (to === path) return
  edits.move(path, to)
  edits.move(metadataPath(path), metadataPath(to))
}

/** A README or a guide may link to the Specs. */
async function rewriteOtherPages({ edits, specs, tree, root, before }: Draft, renaming: Renaming) {
  const installed = new Set(installedFiles(tree).owned)
  const isSpec = (path: string) => specs.documents.has(path) || before.specs.documents.has(path)
  const pages = (await tree.listing()).files.filter(
    (path) =>
      /\.(?:md|mdx|markdown)$/i.test(nameOf(path)) &&
      !(isSpec(path) || isReserved(path) || installed.has(path)),
  )
  for (const path of pages) {
    // A sparse checkout may lack the file.
    if ((statIfPresent(`${root}/${path}`)?.size ?? Infinity) > LARGEST_PAGE) continue
    const move: MarkdownMove = { renaming, from: path, to: path, kind: 'other' }
    edits.edit(path, (text) => rewriteMarkdown(text, move))
  }
}
