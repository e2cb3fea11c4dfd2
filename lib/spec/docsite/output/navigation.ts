import type { SidebarItem, Site } from '../../../../share/docsite/site/.vitepress/concorde.d.mts'
import { groupBy } from '../../../base/collections.ts'
import { nameOf, withoutSlash } from '../../../base/files/paths.ts'
import type { SpecModule } from '../../load/model.ts'
import { escapeHtml } from '../html/html.ts'
import { titleOf } from '../pages/titles.ts'
import { childrenOf, rootModule } from '../site/modules.ts'
import type { Publication } from '../site/publication.ts'
import { addressOf, frontPageOf, MODULES_PREFIX } from '../site/routes.ts'

const byName = new Intl.Collator('en', { numeric: true }).compare

/** The tabs in their fixed order, and the sidebar of each. */
export function buildNavigation(site: Publication): Pick<Site, 'nav' | 'sidebar'> {
  const { specs, collections } = site
  const tabs = collections.map(({ label, prefix, folder, documents }) => {
    const front = frontPageOf(folder, documents)
    const items = [
      ...(front ? [pageItem(site, front)] : []),
      ...folderItems(site, folder, documents),
    ]
    return { text: label, link: `/${prefix}`, prefix, items }
  })
  const modules = {
    text: 'Modules',
    link: linkTo(site, rootModule(specs).entry.path),
    // Without user documents, this tab also has the home page.
    prefix: tabs[0]?.prefix === '' ? MODULES_PREFIX : '',
    items: [
      ...childrenOf(specs, undefined).map((root) => ({
        ...moduleItem(site, root),
        collapsed: undefined,
      })),
      ...(specs.glossary ? [{ text: 'Glossary', link: linkTo(site, specs.glossary.path) }] : []),
    ],
  }
  const all = tabs.toSpliced(modules.prefix ? 1 : 0, 0, modules)
  const others = all.flatMap(({ prefix }) => prefix || []).join('|')
  return {
    nav: all.map(({ text, link, prefix }) => ({
      text: escapeHtml(text),
      link,
      activeMatch: prefix || !others ? `^/${prefix}` : `^/(?!${others})`,
    })),
    sidebar: Object.fromEntries(all.map(({ prefix, items }) => [`/${prefix}`, items])),
  }
}

function moduleItem(site: Publication, module: SpecModule): SidebarItem {
  const { entry, documents, block } = module
  const items = [
    ...documents
      .filter((it) => it !== entry && it.metadata.value.document.role === 'module')
      .map(({ path }) => pageItem(site, path)),
    ...childrenOf(site.specs, module).map((child) => moduleItem(site, child)),
  ]
  const item = { text: escapeHtml(block.title), link: linkTo(site, entry.path) }
  return items.length > 0 ? { ...item, items, collapsed: true } : item
}

/** A folder's pages except its front page, then its subfolders. */
function folderItems(site: Publication, folder: string, documents: string[]): SidebarItem[] {
  const front = frontPageOf(folder, documents)
  const sorted = documents.filter((path) => path !== front).sort(byName)
  const groups = groupBy(sorted, (path) => path.slice(0, path.indexOf('/', folder.length) + 1))
  const pages = (groups.get('') ?? []).map((path) => pageItem(site, path))
  groups.delete('')
  const subfolders = [...groups].map(([subfolder, below]) => {
    const page = frontPageOf(subfolder, below)
    const item = page ? pageItem(site, page) : { text: escapeHtml(nameOf(withoutSlash(subfolder))) }
    const items = folderItems(site, subfolder, below)
    return items.length > 0 ? { ...item, items, collapsed: false } : item
  })
  return [...pages, ...subfolders]
}

function pageItem(site: Publication, path: string): SidebarItem {
  return { text: escapeHtml(titleOf(site, path)), link: linkTo(site, path) }
}

/** VitePress adds the base itself. */
function linkTo({ routes }: Publication, path: string): string {
  return `/${addressOf(routes.get(path) ?? '')}`
}
