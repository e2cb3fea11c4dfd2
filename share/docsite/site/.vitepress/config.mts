import { fileURLToPath } from 'node:url'
import { defineConfig } from 'vitepress'
import { writeSite } from './concorde.mjs'
import { Diagrams } from './diagrams.mjs'
import { follow } from './follow.mjs'
import { highlight } from './highlight.mjs'

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url))

async function write() {
  const diagrams = new Diagrams(here('cache/diagrams'))
  try {
    return await writeSite(here('..'), { highlight, draw: (source) => diagrams.draw(source) })
  } finally {
    await diagrams.close()
  }
}

const site = await write()

export default defineConfig({
  title: site.title,
  description: 'The Specs of this project',
  base: site.base,
  srcDir: site.pagesFolder,
  outDir: 'build',
  // The sidebar of a large project would otherwise be repeated in every page.
  metaChunk: true,
  head: [['link', { rel: 'icon', href: 'data:,' }]],
  // The search index is one large chunk, which is loaded only when someone searches.
  vite: {
    plugins: [follow(site, write, here('config.mts'))],
    build: { chunkSizeWarningLimit: 20_000 },
  },
  themeConfig: {
    nav: site.nav,
    sidebar: site.sidebar,
    outline: [2, 3],
    docFooter: { prev: false, next: false },
    search: {
      provider: 'local',
      options: {
        detailedView: true,
        miniSearch: {
          searchOptions: { combineWith: 'AND', fuzzy: 0.1 },
          _splitIntoSections: (file) => site.sections.get(file) ?? [],
        },
      },
    },
  },
})
