/** Reads only the registry and no Spec, so that a broken Spec can still be reported as an Issue. */

import configShape from '#schemas/config'
import registryShape from '#schemas/registry'
import { digest } from '../files/digest.ts'
import { readSettingsFile, readStoredFile } from '../files/stored.ts'
import { isObject } from '../json/json.ts'
import { parseShaped } from '../json/shape.ts'
import { CONFIG, DEFAULT_REGISTRY } from './file-names.ts'
import { mapFormerIds } from './former-ids.ts'

export interface KnownModules {
  ids: string[]
  /** The first Module that no other contains. */
  root: string | undefined
  digest: string
  /** The present id of each Module that was renamed, merged or removed. An Issue's reports never change. */
  successors: Map<string, string>
}

/** Returns undefined in a project without Specs. */
export function readKnownModules(root: string): KnownModules | undefined {
  const config = readSettingsFile(root, CONFIG, configShape, 'unreadable_registry')
  const path = config?.value.registry ?? DEFAULT_REGISTRY
  const bytes = readStoredFile(path, 'unreadable_registry', root)
  if (!bytes) return undefined
  const { modules } = parseShaped(bytes, path, registryShape, 'unreadable_registry').value
  const children = new Set(
    modules.flatMap(({ contains = [] }) => contains.filter(isObject).map(({ target }) => target)),
  )
  const ids = modules.map(({ id }) => id)
  return {
    ids,
    root: ids.find((id) => !children.has(id)),
    digest: digest(bytes),
    successors: mapFormerIds(modules),
  }
}
