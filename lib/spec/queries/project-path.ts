import { realpathSync } from 'node:fs'
import { relative, resolve } from 'node:path'
import { Refusal } from '../../base/errors/refusal.ts'
import { futureRealPath } from '../../base/files/files.ts'
import { isWithin } from '../../base/files/paths.ts'

/** A path as a caller typed it, absolute or relative to `folder`, as a project path. */
export function projectPath(root: string, folder: string, typed: string): string {
  const absolute = resolve(realpathSync(folder), typed)
  const inside = isWithin(absolute, root) ? absolute : futureRealPath(absolute)
  if (inside !== root && isWithin(inside, root)) {
    return relative(root, inside) + (typed.endsWith('/') ? '/' : '')
  }
  throw new Refusal({
    code: 'outside_root',
    detail: `"${typed}" is not a path inside the project ${root}`,
    remedy: 'Name a file or folder below the project root.',
  })
}
