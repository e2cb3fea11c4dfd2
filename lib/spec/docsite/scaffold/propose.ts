import type { DocsiteProposal } from '#schemas/docsite-proposal'
import { Refusal } from '../../../base/errors/refusal.ts'
import { digestOfValue } from '../../../base/files/digest.ts'
import { foldersAbove, withoutSlash } from '../../../base/files/paths.ts'
import { SITE_FOLDER } from '../../../base/project/file-names.ts'
import { singleSpaced } from '../../../base/text/text.ts'
import type { Specs } from '../../load/model.ts'
import type { Tree } from '../../load/tree.ts'
import { rootModule } from '../site/modules.ts'
import { SETTINGS } from '../site/settings.ts'
import { bindingFor } from './binding.ts'
import { readSiteTemplate, readWorkflowTemplate, WORKFLOW } from './template.ts'

interface Request {
  title?: string
  githubPages?: boolean
  /** The files of the proposal being applied. An interrupted apply may already have written some. */
  ours?: Map<string, string>
}

/** A project that already has a site can still add the workflow, and a new site keeps an old one's settings. */
export function proposeSite(specs: Specs, request: Request): DocsiteProposal {
  const { githubPages = false, ours } = request
  specs.faults.refuse()
  const { tree } = specs
  const title = singleSpaced(request.title ?? '') || rootModule(specs).block.title
  const isKept = (path: string) => tree.kind(path) === 'file' && !ours?.has(path)
  const keepsSettings = isKept(SETTINGS) && request.title === undefined
  const onlyWorkflow = githubPages && isKept(`${SITE_FOLDER}package.json`)
  const files = [
    ...(githubPages ? readWorkflowTemplate() : []),
    ...(onlyWorkflow ? [] : readSiteTemplate(title)),
  ].filter(({ path }) => path !== SETTINGS || !keepsSettings)
  const paths = files.map(({ path }) => path)
  for (const path of paths) {
    const isOurs = tree.kind(path) === 'file' && tree.text(path) === ours?.get(path)
    if (!isOurs) refuseOccupied(tree, path)
  }
  const binding = bindingFor(specs, paths)
  const source_digest = digestOfValue([paths, binding && [binding.document, binding.entries]])
  return { title, github_pages: githubPages, source_digest, binding, files }
}

function refuseOccupied(tree: Tree, path: string): void {
  const isInTheWay = (folder: string) => !['folder', 'missing'].includes(tree.kind(folder))
  const obstacle =
    foldersAbove(path).findLast(isInTheWay) ?? (tree.kind(path) === 'missing' ? undefined : path)
  if (obstacle === undefined) return
  throw new Refusal({
    code: 'already_initialized',
    detail: `this is in the way of ${path === WORKFLOW ? 'the workflow' : 'a new site'}, and scaffolding replaces nothing`,
    remedy: 'Edit what is there. To start again, move it away first.',
    location: { path: withoutSlash(obstacle) },
  })
}
