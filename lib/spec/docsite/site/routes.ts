import { nameOf, parentOf } from '../../../base/files/paths.ts'
import type { Specs } from '../../load/model.ts'
import type { Collection } from './collections.ts'
import { rootModule } from './modules.ts'

export const MODULES_PREFIX = 'specs/'

/** VitePress skips these folders, or fills them itself, and `files` holds the attachments. */
export function isReservedSegment(segment: string): boolean {
  return ['dist', 'node_modules', 'public', 'assets', 'files', '404'].includes(segment)
}

/**
 * The route of each page, such as `specs/ledger/index`, by the project path of its source. A
 * collection's folder also gets a route: its README's, or that of a generated list of its pages.
 */
export function assignRoutes(specs: Specs, collections: Collection[]): Map<string, string> {
  const routes = new Map<string, string>()
  const taken = new Set<string>()
  const add = (path: string, wanted: string) => {
    let route = wanted
    // VitePress ignores case and slashes when it names a page's script, so such routes would collide.
    const key = () => route.toLowerCase().replaceAll('/', '_')
    for (let number = 2; taken.has(key()); number++) route = `${wanted}-${number}`
    taken.add(key())
    routes.set(path, route)
  }

  const tabs = [MODULES_PREFIX, ...collections.map(({ prefix }) => prefix)]
  for (const { folder, prefix, documents } of collections) {
    if (!frontPageOf(folder, documents)) add(folder, `${prefix}index`)
    for (const path of documents) {
      const isFront = path === frontPageOf(parentOf(path), documents)
      const route = routeOf((isFront ? `${parentOf(path)}index` : path).slice(folder.length))
      const isOnOtherTab = !prefix && tabs.some((tab) => tab && route.startsWith(tab))
      add(path, prefix + (isOnOtherTab ? route.replace('/', '-/') : route))
      if (isFront) routes.set(parentOf(path), routes.get(path) ?? '')
    }
  }
  const home = taken.has('index') ? undefined : rootModule(specs).entry.path
  for (const path of [...specs.documents.keys(), specs.glossary?.path ?? []].flat()) {
    const named = nameOf(path) === 'module.md' ? `${parentOf(path)}index` : path
    add(path, path === home ? 'index' : MODULES_PREFIX + routeOf(named.replace(/^specs\//, '')))
  }
  return routes
}

export function frontPageOf(folder: string, documents: string[]): string | undefined {
  return ['index.md', 'README.md', 'readme.md']
    .map((name) => folder + name)
    .find((path) => documents.includes(path))
}

/** The address of a route, from the site's base. */
export function addressOf(route: string): string {
  return `${route}.html`.replace(/(^|\/)index\.html$/, '$1')
}

function routeOf(path: string): string {
  return path
    .replace(/\.(?:md|json)$/, '')
    .split('/')
    .map((segment) => segment.replace(/^[._]|[^\p{L}\p{N}._-]/gu, '-'))
    .map((segment) => (isReservedSegment(segment) ? `${segment}-` : segment))
    .join('/')
}
