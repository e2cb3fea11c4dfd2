import settingsShape, { type SiteSettings } from '#schemas/docsite'
import type { JsonFile } from '../../../base/json/json.ts'
import { parseShaped } from '../../../base/json/shape.ts'
import { SITE_FOLDER } from '../../../base/project/file-names.ts'
import type { Tree } from '../../load/tree.ts'

export const SETTINGS = `${SITE_FOLDER}site.json`

export function readSettings(tree: Tree): JsonFile<SiteSettings> {
  const code = 'invalid_site'
  const bytes = tree.require(SETTINGS, { code, remedy: 'Create it with: {"title": "My project"}' })
  return parseShaped(bytes, SETTINGS, settingsShape, code)
}

/** The path that the site is served under, with a slash at each end. */
export function readBaseUrl({ baseUrl = '/' }: SiteSettings): string {
  return (process.env.DOCSITE_BASE_URL ?? baseUrl).replace(/^\/*/, '/').replace(/\/*$/, '/')
}
