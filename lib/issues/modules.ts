/** Reads only the registry and no Spec, so that a broken Spec can still be reported as an Issue. */

import configShape from '#schemas/config'
import registryShape from '#schemas/registry'
import { digest } from '../base/files/digest.ts'
import { readSettingsFile, readStoredFile } from '../base/files/stored.ts'
import { isObject } from '../base/json/json.ts'
import { parseShaped } from '../base/json/shape.ts'
import { CONFIG, DEFAULT_REGISTRY } from '../base/project/file-names.ts'

export interface KnownModules {
  ids: string[]
  /** The first Module that no other contains. */
  root: string | undefined
  digest: string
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
  return { ids, root: ids.find((id) => !children.has(id)), digest: digest(bytes) }
}
