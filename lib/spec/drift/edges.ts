import { realpathSync } from 'node:fs'
import { relative, resolve } from 'node:path'
import edgesShape, { type Edge } from '#schemas/drift-edges'
import { Refusal } from '../../base/errors/refusal.ts'
import { futureRealPath } from '../../base/files/files.ts'
import { isWithin } from '../../base/files/paths.ts'
import { parseJson } from '../../base/json/json.ts'
import { requireShape } from '../../base/json/shape.ts'
import { decodeText } from '../../base/text/text.ts'
import { readNamedFile } from '../../cli/read.ts'
import { type Codebase, IN_NODE_MODULES } from './codebase/codebase.ts'
import type { Import, Target } from './codebase/imports.ts'
import { memoize } from './codebase/lookup.ts'

const CODE = 'invalid_edges'

/** Takes a JSON list, or one object after another as jq prints them. */
export async function readEdges(file: string): Promise<Edge[]> {
  const { bytes, name } = await readNamedFile(file)
  const text = decodeText(bytes, name)
  if (text.trim() === '') {
    throw new Refusal({
      code: CODE,
      detail: 'the input is empty, as it is when the tool before the pipe has failed',
      remedy: 'Run that tool alone. To say that there are no edges, give [].',
      location: { path: name },
    })
  }
  // A JSON string cannot contain a line break, so these braces always separate two objects.
  const list = /^\s*\{/.test(text) ? `[${text.replace(/\}(?=[ \t]*\n\s*\{)/g, '},')}]` : text
  return requireShape(parseJson(list, name, CODE), edgesShape, CODE).value
}

/** Another tool's edges as imports. Their paths are absolute, or relative to `folder`. */
export function resolveEdges(codebase: Codebase, folder: string, edges: Edge[]): Import[] {
  const { root } = codebase
  const base = realpathSync(folder)
  const targetOf = memoize((typed): Target => {
    const given = resolve(base, typed.replaceAll('\\', '/'))
    const absolute = isWithin(given, root) ? given : futureRealPath(given)
    if (!isWithin(absolute, root) || IN_NODE_MODULES.test(absolute.slice(root.length)))
      return 'external'
    const path = relative(root, absolute)
    if (codebase.has(path)) return { path }
    const asFolder = path === '' ? '' : `${path}/`
    if (codebase.filesIn(asFolder).length > 0) return { path: asFolder }
    // The first segment of `fmt` or `github.com/x/y` names nothing in the project.
    const top = relative(base, absolute).split('/')[0] ?? ''
    const isInOurFolder = codebase.filesBelow(`${relative(root, resolve(base, top))}/`).length > 0
    return isInOurFolder ? 'not_found' : 'external'
  })
  return edges.map(({ from, to, line }) => {
    const importer = targetOf(from)
    const written = { specifier: to, line: line ?? undefined }
    if (typeof importer === 'object') {
      return { ...written, from: importer.path, target: targetOf(to) }
    }
    return {
      ...written,
      from,
      target: IN_NODE_MODULES.test(from) ? 'external' : 'unknown_importer',
    }
  })
}
