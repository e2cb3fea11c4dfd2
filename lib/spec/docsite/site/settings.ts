import settingsShape, { type SiteSettings } from '#schemas/docsite'
import type { JsonFile } from '../../../base/json/json.ts'
import { parseShaped } from '../../../base/json/shape.ts'
import type { Tree } from '../../load/tree.ts'

export const SITE_FOLDER = 'docsite/'
export const SETTINGS = `${SITE_FOLDER}site.json`

export function readSettings(tree: Tree): JsonFile<SiteSettings> {
  const code = 'invalid_site'
  const bytes = tree.require(SETTINGS, { code, remedy: 'Create it with: {"title": "My project"}' })
  return parseShaped(bytes, SETTINGS, settingsShape, code)
}
