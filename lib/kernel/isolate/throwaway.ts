import { cpSync, existsSync, lstatSync, realpathSync } from 'node:fs'
import { join, relative } from 'node:path'
import { foldersAbove, isWithin } from '../../base/files/paths.ts'
import type { Scratch } from '../../base/files/scratch.ts'
import { holdsPackages, readOnlyPlaceOf } from '../runtime/node-modules.ts'
import type { RuntimePath } from '../runtime/paths.ts'
import { isData } from './listing.ts'

/** A private copy that a check may write, and the project path to mount it at. */
export interface ScratchCopy {
  path: string
  copy: string
}

interface Original {
  path: string
  source: string
}

/** Copies of those scratch paths that lie in a read-only runtime path. A check can write the others anyway. */
export function copyScratchPaths(
  paths: string[],
  runtime: RuntimePath[],
  scratch: Scratch,
): ScratchCopy[] {
  const originals = paths.flatMap((path) => {
    const holder = runtime.find((each) => isWithin(path, each.path))
    return (holder && partOf(holder, path)) ?? []
  })
  return originals.map(({ path, source }) => {
    const copy = join(scratch.folder('throwaway'), 'copy')
    cpSync(source, copy, { ...FAITHFULLY, filter: (file) => isData(lstatSync(file)) })
    return { path, copy }
  })
}

const FAITHFULLY = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true }

/**
 * What to copy of a runtime path so that `path` in it can be written. It has no room for a new mount
 * point, so a missing path takes the nearest folder that exists.
 */
function partOf(holder: RuntimePath, path: string): Original | undefined {
  if (path === holder.path) return holder
  const inside = relative(holder.path, path)
  const nearest = [inside, ...foldersAbove(inside)]
    .map((each) => join(holder.source, each))
    .find(existsSync)
  const source = realpathSync(nearest ?? holder.source)
  if (!isWithin(source, holder.source)) return undefined
  const part = relative(holder.source, source)
  const place = holdsPackages(holder) ? readOnlyPlaceOf(part) : part
  return place === undefined ? undefined : { path: join(holder.path, place), source }
}
