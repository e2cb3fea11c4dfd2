import { nameOf } from '../../../base/files/paths.ts'
import { withoutHeadingId } from '../../reading/anchors.ts'
import { parseInline } from '../../reading/markdown.ts'
import { Reading, readingOf } from '../../reading/reading.ts'
import type { Publication } from './publication.ts'

const FRONT_MATTER_TITLE = /^---\n(?:(?!---).+\n)*?title:[ \t]*(["']?)(.+?)\1[ \t]*\n/
const ANCHOR_TAG = /<a\s[^>]*>|<\/a>/gi

export function readingAt({ specs }: Publication, path: string): Reading {
  const document = specs.documents.get(path)
  return document ? readingOf(specs, document) : new Reading(path, specs.tree.text(path))
}

/** A document's title as plain text: from its first heading, its front matter or its name. */
export function titleOf(site: Publication, path: string): string {
  const { markdown, text } = readingAt(site, path)
  const heading = markdown.blocks.find(({ level }) => level === 1)?.content ?? ''
  // Outside code spans, a tag like <task> is escaped, or else the parser would leave it out.
  const words = withoutHeadingId(heading)
    .replace(ANCHOR_TAG, '')
    .replace(/(`+).*?\1|\\.|</g, (match) => (match === '<' ? '\\<' : match))
  return parseInline(words).text || FRONT_MATTER_TITLE.exec(text)?.[2] || nameOf(path).slice(0, -3)
}
