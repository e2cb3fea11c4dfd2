import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Tools } from '../../../../share/docsite/site/scripts/concorde.d.mts'
import { listIfPresent } from '../../../base/files/files.ts'
import { withoutSlash } from '../../../base/files/paths.ts'
import { SITE_FOLDER } from '../../../base/project/file-names.ts'
import { requireProject } from '../../../base/project/project.ts'
import { lastProofFile } from '../../../base/proof/last-proof.ts'
import { toPrintable } from '../../../base/terminal/printable.ts'
import { filesOf } from '../../load/model.ts'
import { heading, html } from '../html/html.ts'
import { findPlaces } from '../navigation/places.ts'
import { buildTabs } from '../navigation/tabs.ts'
import { renderPages } from '../pages/pages.ts'
import { publishFile } from '../site/links.ts'
import { onPage, openPublication, type Publication } from '../site/publication.ts'
import { SETTINGS } from '../site/settings.ts'
import { OutputFolder } from './folder.ts'
import { renderLayout } from './layout.ts'
import { SearchIndex } from './search.ts'

const THEME = `${SITE_FOLDER}theme/`

const NOT_FOUND = {
  path: '/404',
  title: 'Page not found',
  body: html`${heading(1, 'not-found', 'Page not found')}<p>No page has this address.</p>`,
}

export interface WrittenSite {
  /** The path that it is served under. */
  base: string
  pages: number
  /** The files and folders that the pages were made from. */
  sources: string[]
}

/** Writes the whole site of the project at `root` to `folder`. */
export async function writeSite(root: string, folder: string, tools: Tools): Promise<WrittenSite> {
  const site = await openPublication(root, tools)
  const tabs = buildTabs(site)
  const places = findPlaces(tabs)
  const output = new OutputFolder(folder)
  const search = new SearchIndex(site)
  for await (const page of renderPages(site, tabs)) {
    const text = renderLayout(onPage(site, page.path), tabs, page, places.get(page.path))
    output.write(`${site.routes.get(page.path)}.html`, text)
    search.add(page)
  }
  // A host shows this page at any depth, so only its links are absolute.
  output.write('404.html', renderLayout(site, tabs, NOT_FOUND))
  output.write('assets/search-entries.js', search.toScript())
  output.write('assets/minisearch.js', tools.miniSearch)
  for (const entry of listIfPresent(join(root, THEME)).filter((each) => each.isFile())) {
    output.write(`assets/${entry.name}`, readFileSync(join(root, THEME, entry.name)))
  }
  for (const { attachments } of site.collections)
    for (const path of attachments) publishFile(site, path)
  for (const [address, content] of site.attachments) output.write(address, content)
  output.removeOthers()
  for (const warning of site.warnings) console.warn(toPrintable(`warning: ${warning}`))
  const sources = sourcesOf(site).map((path) => join(root, withoutSlash(path)))
  return {
    base: site.base,
    pages: places.size,
    sources: [...sources, lastProofFile(requireProject(root))],
  }
}

function sourcesOf({ specs, collections }: Publication): string[] {
  return [
    SETTINGS,
    THEME,
    specs.registry.path,
    ...(specs.glossary ? [specs.glossary.path] : []),
    ...[...specs.documents.values()].flatMap(filesOf),
    ...collections.map(({ folder }) => folder),
  ]
}
