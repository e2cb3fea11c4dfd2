/** The entry of the bundle that a site holds as scripts/concorde.mjs. */
import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import type { Tools } from '../../../../share/docsite/site/scripts/concorde.d.mts'
import { usageError } from '../../../base/errors/refusal.ts'
import { count } from '../../../base/text/text.ts'
import { WorktreeTree } from '../../load/worktree-tree.ts'
import { writeSite } from '../output/write-site.ts'
import { readBaseUrl, readSettings } from '../site/settings.ts'
import { parseArguments } from './arguments.ts'
import { followSources } from './follow.ts'
import { reportError } from './report.ts'
import { serveFolder } from './server.ts'

export async function runSite(siteFolder: string, args: string[], tools: Tools): Promise<void> {
  try {
    await run(resolve(siteFolder), args, tools)
  } catch (error) {
    reportError(error)
    process.exitCode = 1
  }
}

async function run(siteFolder: string, args: string[], tools: Tools): Promise<void> {
  const { action, address } = parseArguments(args)
  const root = resolve(siteFolder, '..')
  const built = join(siteFolder, 'build')
  if (action === 'build') {
    const { pages } = await writeSite(root, built, tools)
    console.log(`Wrote ${count(pages, 'page')}. Open ${join(built, 'index.html')}`)
  } else if (action === 'serve') {
    if (!existsSync(built))
      throw usageError('the site is not built', 'Run: npm --prefix docsite run build')
    await serveFolder(built, readBaseUrl(readSettings(new WorktreeTree(root)).value), address)
  } else {
    const preview = join(siteFolder, 'cache/preview')
    const write = () => writeSite(root, preview, tools)
    const site = await write()
    const server = await serveFolder(preview, site.base, address, { reloads: true })
    followSources(site, write, server.reloadPages)
  }
}
