import { existsSync, type FSWatcher, watch } from 'node:fs'
import { dirname, join } from 'node:path'
import { statIfPresent } from '../../../base/files/files.ts'
import type { WrittenSite } from '../output/write-site.ts'
import { reportError } from './report.ts'

const SETTLE_MS = 200

/** Writes the site again after each edit of its sources, which may then be others. */
export function followSources(
  first: WrittenSite,
  write: () => Promise<WrittenSite>,
  onWritten: () => void,
): void {
  let watchers = watchSources(first.sources, onEdit)
  let timer: NodeJS.Timeout | undefined
  let writing = Promise.resolve()

  function onEdit() {
    clearTimeout(timer)
    timer = setTimeout(() => {
      // Specs are often unsound in the middle of an edit. The last pages then stay.
      writing = writing.then(refresh).catch(reportError)
    }, SETTLE_MS)
  }

  async function refresh() {
    const { sources } = await write()
    const former = watchers
    watchers = watchSources(sources, onEdit)
    for (const watcher of former) watcher.close()
    onWritten()
  }
}

function watchSources(sources: string[], onEdit: () => void): FSWatcher[] {
  const trees = sources.filter((source) => statIfPresent(source)?.isDirectory())
  // An editor may save by replacing a file, so it is the file's folder that is watched.
  const folders = new Set([...trees, ...sources.map(dirname)])
  return [...folders].filter(existsSync).map((folder) => {
    const recursive = trees.includes(folder)
    return watch(folder, { recursive }, (_, name) => {
      const path = join(folder, name ?? '')
      if (recursive || sources.includes(path) || /\.md(?:\.json)?$/.test(path)) onEdit()
    }).on('error', reportError)
  })
}
