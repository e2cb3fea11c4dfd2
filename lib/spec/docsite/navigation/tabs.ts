import { groupBy } from '../../../base/collections.ts'
import { nameOf, withoutSlash } from '../../../base/files/paths.ts'
import type { SpecDocument, SpecModule } from '../../load/model.ts'
import { parseInline } from '../../reading/markdown.ts'
import type { Collection } from '../site/collections.ts'
import { childrenOf, rootModule } from '../site/modules.ts'
import type { Publication } from '../site/publication.ts'
import { contentsPageOf, frontPageOf, MODULES_PREFIX, SCENARIOS_PAGE } from '../site/routes.ts'
import { readingAt, titleOf } from '../site/titles.ts'

/** A link in a sidebar, and those below it. */
export interface Item {
  text: string
  /** The page that it leads to. */
  path: string
  items: Item[]
  /** The id of the promise on that page, if it stands for one. */
  promise?: string
  /** The id of the Module, if it stands for one. */
  module?: string
  isDocumentOfModule?: boolean
}

export interface Tab {
  text: string
  /** The page that it opens with. */
  path: string
  /** The pages about the tab as a whole, which every sidebar has. */
  overviews: Item[]
  contents: Item
  items: Item[]
}

const byName = new Intl.Collator('en', { numeric: true }).compare

/** The tabs in their fixed order. */
export function buildTabs(site: Publication): Tab[] {
  const tabs = site.collections.map((collection) => collectionTab(site, collection))
  const hasUserDocuments = site.collections[0]?.prefix === ''
  return tabs.toSpliced(hasUserDocuments ? 1 : 0, 0, modulesTab(site))
}

function modulesTab(site: Publication): Tab {
  const { specs } = site
  const contents = leaf('All Modules', contentsPageOf(MODULES_PREFIX))
  const glossary = specs.glossary ? [leaf('Glossary', specs.glossary.path)] : []
  return {
    text: 'Modules',
    path: rootModule(specs).entry.path,
    overviews: [contents, leaf('Scenarios', SCENARIOS_PAGE), ...glossary],
    contents,
    items: childrenOf(specs, undefined).map((root) => moduleItem(site, root)),
  }
}

function moduleItem(site: Publication, module: SpecModule): Item {
  const { id, title, entry, documents } = module
  const items = [
    ...childrenOf(site.specs, module).map((child) => moduleItem(site, child)),
    ...documents.filter((it) => it !== entry).map((document) => documentItem(site, document)),
  ]
  return { text: title, path: entry.path, module: id, items }
}

function documentItem(site: Publication, { path }: SpecDocument): Item {
  const items = readingAt(site, path).promises.map(({ id, title }) => ({
    ...leaf(parseInline(title).text || id, path),
    promise: id,
  }))
  return { ...pageItem(site, path), isDocumentOfModule: true, items }
}

function collectionTab(site: Publication, { label, prefix, folder, documents }: Collection): Tab {
  const front = frontPageOf(folder, documents)
  const contents = leaf(label, contentsPageOf(prefix))
  const items = [...(front ? [pageItem(site, front)] : []), ...folderItems(site, folder, documents)]
  return { text: label, path: front ?? contents.path, overviews: [], contents, items }
}

/** A folder's pages except its front page, then its subfolders. */
function folderItems(site: Publication, folder: string, documents: string[]): Item[] {
  const front = frontPageOf(folder, documents)
  const sorted = documents.filter((path) => path !== front).sort(byName)
  const groups = groupBy(sorted, (path) => path.slice(0, path.indexOf('/', folder.length) + 1))
  const pages = (groups.get('') ?? []).map((path) => pageItem(site, path))
  groups.delete('')
  const subfolders = [...groups].map(([subfolder, below]) => {
    const page = frontPageOf(subfolder, below)
    const items = folderItems(site, subfolder, below)
    const name = nameOf(withoutSlash(subfolder))
    return { ...(page ? pageItem(site, page) : leaf(name, items[0]?.path ?? '')), items }
  })
  return [...pages, ...subfolders]
}

function pageItem(site: Publication, path: string): Item {
  return leaf(titleOf(site, path), path)
}

function leaf(text: string, path: string): Item {
  return { text, path, items: [] }
}
