import { type FSWatcher, statSync, watch } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Plugin } from 'vitepress'
import type { Site } from './concorde.mjs'

const SETTLE_MS = 200

/** Writes the pages again after each edit, and restarts the server when the navigation changed. */
export function follow(site: Site, write: () => Promise<Site>, configFile: string): Plugin {
  const outlineOf = ({ sections: _, ...outline }: Site) => JSON.stringify(outline)
  let watchers: FSWatcher[] = []
  let timer: NodeJS.Timeout | undefined
  let writing = Promise.resolve()
  return {
    name: 'follow-sources',
    configureServer({ watcher, config: { logger } }) {
      const refresh = async () => {
        if (outlineOf(await write()) !== outlineOf(site)) watcher.emit('change', configFile)
      }
      watchers = watchSources(site.sources, () => {
        clearTimeout(timer)
        timer = setTimeout(() => {
          // Specs are often unsound in the middle of an edit. The last pages then stay.
          writing = writing.then(refresh).catch(({ message }) => logger.error(message))
        }, SETTLE_MS)
      })
    },
    closeBundle() {
      for (const watcher of watchers) watcher.close()
    },
  }
}

/** Not Vite's watcher, since VitePress would compile each changed Markdown file as a page. */
function watchSources(sources: string[], onEdit: () => void): FSWatcher[] {
  const trees = sources.filter((source) => statSync(source).isDirectory())
  // An editor may save by replacing a file, so it is the file's folder that is watched.
  return [...new Set([...trees, ...sources.map(dirname)])].map((folder) => {
    const recursive = trees.includes(folder)
    return watch(folder, { recursive }, (_, name) => {
      if (recursive || sources.includes(join(folder, name ?? ''))) onEdit()
    })
  })
}
