import { fileURLToPath } from 'node:url'
import { defineConfig, type Plugin } from 'vitepress'
import { writeSite } from './concorde.mjs'
import { Diagrams } from './diagrams.mjs'
import { highlight } from './highlight.mjs'

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url))

const diagrams = new Diagrams(here('cache/diagrams'))
const site = await writeSite(here('..'), {
  highlight,
  draw: (source) => diagrams.draw(source),
}).finally(() => diagrams.close())

/** An edit may change the sidebar too, so it is treated as a change of this file. */
const followSources: Plugin = {
  name: 'follow-sources',
  configureServer({ watcher }) {
    let pending: NodeJS.Timeout | undefined
    watcher.add(site.sources).on('all', (_, path) => {
      if (!site.sources.some((source) => path.startsWith(source))) return
      clearTimeout(pending)
      pending = setTimeout(() => watcher.emit('change', here('config.mts')), 200)
    })
  },
}

export default defineConfig({
  title: site.title,
  description: 'The Specs of this project',
  base: site.base,
  srcDir: site.pagesFolder,
  outDir: 'build',
  // The sidebar of a large project would otherwise be repeated in every page.
  metaChunk: true,
  head: [['link', { rel: 'icon', href: 'data:,' }]],
  vite: { plugins: [followSources] },
  themeConfig: {
    nav: site.nav,
    sidebar: site.sidebar,
    outline: [2, 3],
    docFooter: { prev: false, next: false },
    search: {
      provider: 'local',
      options: {
        miniSearch: {
          searchOptions: { combineWith: 'AND', fuzzy: 0.1 },
          _splitIntoSections: (file) => site.sections.get(file) ?? [],
        },
      },
    },
  },
})
