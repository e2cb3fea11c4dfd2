/** The links that the project's checks look at. They run again only if a Module gains or loses one of these. */
import type { SpecDocument, SpecModule } from '../../load/model.ts'
import type { LinkFacts } from '../text/facts.ts'
import type { SpecIndex } from './spec-index.ts'

/** The name that a check asks about when it lists them. */
export const LINKS = '#links'

/** A reading's links to terms and to files that are no readings. A caller that uses their lines must report them. */
export function listOutwardLinks({ specs, table }: SpecIndex, document: SpecDocument): LinkFacts[] {
  table.noteAsked(LINKS)
  return table.peekAtFacts(document).links.filter(({ path }) => !specs.documents.has(path))
}

export function describeLinks(specIndex: SpecIndex, { documents }: SpecModule): string {
  const describe = (document: SpecDocument) =>
    listOutwardLinks(specIndex, document).map(({ href, isImage }) => (isImage ? `!${href}` : href))
  return JSON.stringify(documents.map(describe))
}
