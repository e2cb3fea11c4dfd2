import { readdirSync, readFileSync } from 'node:fs'
import type { DocsiteProposal } from '#schemas/docsite-proposal'
import { isFile } from '../../../base/files/files.ts'
import { sortedByBytes } from '../../../base/files/paths.ts'
import { installedFile } from '../../../base/installation/installation.ts'
import { prettyJson } from '../../../base/json/json.ts'
import { SETTINGS, SITE_FOLDER } from '../site/settings.ts'

export const TEMPLATE = 'share/docsite/'
export const PAGE_WRITER = 'dist/lib/docsite.mjs'
export const WORKFLOW = '.github/workflows/docsite.yml'

type Files = DocsiteProposal['files']

/** The short files come first, for whoever reads the proposal. */
export function readSiteTemplate(title: string): Files {
  const folder = `${TEMPLATE}site/`
  const names = readdirSync(installedFile(folder), { recursive: true, encoding: 'utf8' })
  const copies = sortedByBytes(names)
    .filter((name) => isFile(installedFile(folder, name)))
    .map((name) => copy(folder + name, SITE_FOLDER + name))
  return [
    { path: SETTINGS, content: prettyJson({ title }) },
    // npm leaves a file named .gitignore out of a package.
    copy(`${TEMPLATE}gitignore`, `${SITE_FOLDER}.gitignore`),
    ...copies,
    copy(PAGE_WRITER, `${SITE_FOLDER}.vitepress/concorde.mjs`),
  ]
}

export function readWorkflowTemplate(): Files {
  return [copy(`${TEMPLATE}github-pages.yml`, WORKFLOW)]
}

function copy(source: string, path: string): Files[number] {
  return { path, content: readFileSync(installedFile(source), 'utf8') }
}
