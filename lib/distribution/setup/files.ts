import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { isFile } from '../../base/files/files.ts'
import { LeftOutFiles } from '../../base/git/left-out-files.ts'
import { listTrackedAndUntrackedFiles } from '../../base/git/list-files.ts'
import type { ProjectFiles } from '../../base/project/scripts.ts'

/** A task borrows these from the primary checkout, even where the project forgot to ignore them. */
export const INSTALLED_PACKAGES = ['node_modules', '.venv', 'venv']

/** The files that a task's worktree would have: tracked, or new and not ignored. */
export interface Files extends ProjectFiles {
  root: string
}

export async function listFiles(root: string): Promise<Files> {
  const paths = await listTrackedAndUntrackedFiles(root, INSTALLED_PACKAGES)
  const listed = new Set(paths)
  const leftOut = new LeftOutFiles(root)
  const has = (path: string) => listed.has(path) && (leftOut.has(path) || isFile(join(root, path)))
  const read = (path: string) =>
    new TextDecoder().decode(leftOut.read(path) ?? readFileSync(join(root, path)))
  const text = (path: string) => (has(path) ? read(path).replaceAll('\r\n', '\n') : undefined)
  return { root, files: paths, has, text }
}
