import { nameOf, parentOf } from '../../../base/files/paths.ts'
import type { Specs } from '../../load/model.ts'
import type { Collection } from './collections.ts'
import { rootModule } from './modules.ts'

export const MODULES_PREFIX = 'specs/'

/** A page without a source file has a name that no project path can have. */
export const SCENARIOS_PAGE = '/scenarios'

/** The page that lists all others of the tab with this prefix. */
export function contentsPageOf(prefix: string): string {
  return `/${prefix}contents`
}

/** The site fills these itself. */
export function isReservedSegment(segment: string): boolean {
  return ['assets', 'files', '404'].includes(segment)
}

/**
 * The route of each page, such as `specs/ledger/index`, by the project path of its source. A
 * folder with a README also gets that one's route.
 */
export function assignRoutes(specs: Specs, collections: Collection[]): Map<string, string> {
  const routes = new Map<string, string>()
  const taken = new Set<string>()
  const add = (path: string, wanted: string) => {
    let route = wanted
    // Some file systems ignore letter case.
    const key = () => route.toLowerCase()
    for (let number = 2; taken.has(key()); number++) route = `${wanted}-${number}`
    taken.add(key())
    routes.set(path, route)
  }

  const tabs = [MODULES_PREFIX, ...collections.map(({ prefix }) => prefix)]
  for (const { folder, prefix, documents } of collections) {
    const hasFront = frontPageOf(folder, documents) !== undefined
    if (!hasFront) add(contentsPageOf(prefix), `${prefix}index`)
    for (const path of documents) {
      const isFront = path === frontPageOf(parentOf(path), documents)
      const route = routeOf((isFront ? `${parentOf(path)}index` : path).slice(folder.length))
      const isOnOtherTab = !prefix && tabs.some((tab) => tab && route.startsWith(tab))
      add(path, prefix + (isOnOtherTab ? route.replace('/', '-/') : route))
      if (isFront) routes.set(parentOf(path), routes.get(path) ?? '')
    }
    if (hasFront) add(contentsPageOf(prefix), `${prefix}contents`)
    else routes.set(folder, routes.get(contentsPageOf(prefix)) ?? '')
  }
  const home = taken.has('index') ? undefined : rootModule(specs).entry.path
  for (const path of [...specs.documents.keys(), specs.glossary?.path ?? []].flat()) {
    const named = nameOf(path) === 'module.md' ? `${parentOf(path)}index` : path
    add(path, path === home ? 'index' : MODULES_PREFIX + routeOf(named.replace(/^specs\//, '')))
  }
  add(SCENARIOS_PAGE, `${MODULES_PREFIX}scenarios`)
  add(contentsPageOf(MODULES_PREFIX), `${MODULES_PREFIX}contents`)
  return routes
}

export function frontPageOf(folder: string, documents: string[]): string | undefined {
  const named = (name: string) => (path: string) =>
    path.startsWith(folder) && path.slice(folder.length).toLowerCase() === name
  return documents.find(named('index.md')) ?? documents.find(named('readme.md'))
}

function routeOf(path: string): string {
  return path
    .replace(/\.(?:md|json)$/, '')
    .split('/')
    .map((segment) => segment.replace(/^[._]|[^\p{L}\p{N}._-]/gu, '-'))
    .map((segment) => (isReservedSegment(segment) ? `${segment}-` : segment))
    .join('/')
}
