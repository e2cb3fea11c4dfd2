import type { SiteSettings } from '#schemas/docsite'
import type { Tools } from '../../../../share/docsite/site/scripts/concorde.d.mts'
import { groupBy } from '../../../base/collections.ts'
import { findPrefix } from '../../../base/project/subfolder.ts'
import type { SpecModule, Specs } from '../../load/model.ts'
import { openSpecs } from '../../load/specs.ts'
import { nodesOf, type SpecNode } from '../../nodes.ts'
import { readingOf } from '../../reading/reading.ts'
import { type Collection, readCollections } from './collections.ts'
import { checkDiagrams, type DiagramChecks } from './diagram-checks.ts'
import { createIgnoredTest, refuseIgnoredSpecs } from './ignored.ts'
import { assignRoutes } from './routes.ts'
import { readScenarios, type Scenario } from './scenarios.ts'
import { readBaseUrl, readSettings } from './settings.ts'

/** The input of all pages, and the attachments and warnings that rendering them collects. */
export interface Publication extends Pick<SiteSettings, 'title' | 'repository'> {
  /** What the links of a page start with. `onPage` makes it relative, so the site works at any address. */
  base: string
  /** The way from the top of the repository to the project. */
  prefix: string
  specs: Specs
  isIgnored(path: string): boolean
  tools: Tools
  collections: Collection[]
  routes: Map<string, string>
  nodes: Map<string, SpecNode>
  scenarios: Map<string, Scenario>
  scenariosByModule: Map<string, Scenario[]>
  diagramChecks: DiagramChecks
  /** The Modules that use each Module. */
  users: Map<string, { user: SpecModule }[]>
  /** By their address from the base. */
  attachments: Map<string, string | Buffer>
  warnings: Set<string>
}

export async function openPublication(root: string, tools: Tools): Promise<Publication> {
  const specs = await openSpecs(root, { listing: true })
  specs.faults.refuse()
  const isIgnored = await createIgnoredTest(specs)
  refuseIgnoredSpecs(specs, isIgnored)
  const settings = readSettings(specs.tree)
  const { title, repository } = settings.value
  const collections = await readCollections(specs, settings)
  const readings = new Map([...specs.documents.values()].map((it) => [it, readingOf(specs, it)]))
  const scenarios = await readScenarios(specs)
  const uses = [...specs.modules.values()].flatMap((user) =>
    user.block.uses.map(({ target }) => ({ user, target })),
  )
  return {
    title,
    base: readBaseUrl(settings.value),
    prefix: findPrefix(root),
    repository: (repository ?? process.env.DOCSITE_REPOSITORY)?.replace(/(?:\.git)?\/*$/, ''),
    specs,
    isIgnored,
    tools,
    collections,
    routes: assignRoutes(specs, collections),
    nodes: new Map(nodesOf(specs, readings).map((node) => [node.id, node])),
    scenarios: new Map(scenarios.map((scenario) => [scenario.id, scenario])),
    scenariosByModule: groupBy(scenarios, ({ module }) => module),
    diagramChecks: await checkDiagrams(specs),
    users: groupBy(uses, ({ target }) => target),
    attachments: new Map(),
    warnings: new Set(),
  }
}

/** The site as the page of `path` links to it. */
export function onPage(site: Publication, path: string): Publication {
  const depth = (site.routes.get(path) ?? '').split('/').length - 1
  return { ...site, base: '../'.repeat(depth) }
}
