/** Turns what programs need into as few mounts as show it. */
import { statSync } from 'node:fs'
import { dirname } from 'node:path'
import { normalizeThroughLinks, realPathIfPresent } from '../../base/files/files.ts'
import { type Mount, readOnly } from '../sandbox/mounts.ts'
import type { Needs } from './needs/needs.ts'

/** The user has asked for the `named` paths, so they are shown as they really are. */
export function placeNeeds(needs: Needs, named: string[]) {
  const wanted = new Map<string, Mount>()
  for (const path of [...needs.paths, ...named].map(normalizeThroughLinks)) {
    const real = realPathIfPresent(path)
    if (real === undefined) continue
    wanted.set(real, readOnly(real))
    if (real !== path) wanted.set(path, { kind: 'link', at: path, target: real })
  }
  const realNamed = named.flatMap((path) => realPathIfPresent(path) ?? [])
  const hidden = new Set([...needs.hidden].flatMap((path) => realPathIfPresent(path) ?? []))
  // A program needs it after all, or the user has named it.
  for (const path of hidden) if (wanted.has(path)) hidden.delete(path)
  /** Whether a mount of a folder above `path` shows it. */
  const showsThrough = (path: string): boolean => {
    const above = dirname(path)
    return above !== path && !hidden.has(above) && (wanted.has(above) || showsThrough(above))
  }

  const mounts = [...wanted.values()].filter(({ at }) => !showsThrough(at))
  const files = new Map<string, string>()
  for (const at of [...hidden].filter(showsThrough)) {
    if (statSync(at).isDirectory()) mounts.push({ kind: 'empty', at })
    else files.set(at, '')
  }
  for (const at of [...needs.temporary].flatMap((path) => realPathIfPresent(path) ?? []))
    mounts.push({ kind: 'temporary', at })
  for (const [at, target] of needs.links) {
    if (!wanted.has(at) && !showsThrough(at)) mounts.push({ kind: 'link', at, target })
  }
  for (const [at, text] of needs.replaced) if (!realNamed.includes(at)) files.set(at, text)
  for (const [at, text] of needs.files) {
    if (!wanted.has(at) && !showsThrough(at)) files.set(at, text)
  }
  return { mounts, files }
}
