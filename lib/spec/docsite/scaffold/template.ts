import { readdirSync, readFileSync } from 'node:fs'
import { brotliDecompressSync } from 'node:zlib'
import type { DocsiteProposal } from '#schemas/docsite-proposal'
import { isFile } from '../../../base/files/files.ts'
import { sortedByBytes } from '../../../base/files/paths.ts'
import { installedFile } from '../../../base/installation/installation.ts'
import { prettyJson } from '../../../base/json/json.ts'
import { SITE_FOLDER } from '../../../base/project/file-names.ts'
import { SETTINGS } from '../site/settings.ts'

export const TEMPLATE = 'share/docsite/'
/** Concorde never runs it, so it is stored compressed. */
export const PAGE_WRITER = 'dist/lib/docsite.mjs.br'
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
    {
      path: `${SITE_FOLDER}scripts/concorde.mjs`,
      content: brotliDecompressSync(readFileSync(installedFile(PAGE_WRITER))).toString(),
    },
  ]
}

export function readWorkflowTemplate(): Files {
  return [copy(`${TEMPLATE}github-pages.yml`, WORKFLOW)]
}

function copy(source: string, path: string): Files[number] {
  return { path, content: readFileSync(installedFile(source), 'utf8') }
}
