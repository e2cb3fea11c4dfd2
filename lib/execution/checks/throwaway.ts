import { cpSync, existsSync, lstatSync, mkdirSync, realpathSync, statSync } from 'node:fs'
import { join, relative } from 'node:path'
import { foldersAbove, isWithin } from '../../base/paths.ts'
import { holdsPackages, readOnlyPlaceOf } from '../../kernel/runtime/node-modules.ts'
import type { RuntimePath } from '../../kernel/runtime/paths.ts'
import type { Scratch } from '../../kernel/scratch.ts'
import type { MountPoint } from './mount-points.ts'

/** A private copy that a check may write, and the project path to mount it at. */
export interface Throwaway extends MountPoint {
  copy: string
}

interface Original {
  path: string
  source: string
}

/** A scratch path starts as a copy of what is there, or as an empty folder. */
export function throwawayCopies(
  root: string,
  paths: string[],
  runtime: RuntimePath[],
  scratch: Scratch,
): Throwaway[] {
  const originals = paths.flatMap((path) => {
    const holder = runtime.find((each) => isWithin(path, each.path))
    return holder ? (partOf(holder, path) ?? []) : { path, source: join(root, path) }
  })
  const mountedAnyway = new Set(runtime.map(({ path }) => join(root, path)))
  return originals.map(({ path, source }) => {
    const copy = join(scratch.folder('throwaway'), 'copy')
    const filter = (file: string) => file === source || (!mountedAnyway.has(file) && isData(file))
    if (existsSync(source)) cpSync(source, copy, { ...FAITHFULLY, filter })
    else mkdirSync(copy)
    return { path, copy, isFolder: statSync(copy).isDirectory() }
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

/** Sockets and pipes, such as a development server leaves, cannot be copied. */
function isData(file: string): boolean {
  const stats = lstatSync(file)
  return stats.isFile() || stats.isDirectory() || stats.isSymbolicLink()
}
