/**
 * Workers write a location in many ways. Concorde stores it as `PATH`, `PATH:LINE`,
 * `PATH:FIRST-LAST` or `PATH#ANCHOR`.
 */
import { LONGEST_PATH } from '../../base/files/sizes.ts'
import { toWorktreePath } from '../../harness/worker/result.ts'

export interface CitedLocation {
  path: string
  first?: number
  last?: number
  anchor?: string
}

/** As compilers, editors and GitHub write them: `:12:5`, `:12-14`, `#L12-L14`, perhaps with a remark after. */
const LINES = /^(.+?)(?::L?|#L)(\d+)(?:[:C]\d+)?(?: ?[-–] ?L?(\d+)(?:[:C]\d+)?)?(?: \(.*\))?$/
const ANCHOR = /^(.+\.md)#(\S+)$/

export function parseLocation(location: string): CitedLocation {
  if (location.length > LONGEST_PATH) return { path: location }
  const [, path, first, last] = LINES.exec(location) ?? []
  if (path !== undefined) {
    return { path, first: Number(first), last: last === undefined ? undefined : Number(last) }
  }
  const [, document = location, anchor] = ANCHOR.exec(location) ?? []
  return { path: document, anchor }
}

/** Makes the path relative to the root. Free text such as "Step 2 of the plan" stays as it is. */
export function normalizeLocation(root: string, typed: string): string {
  const { path, first, last, anchor } = parseLocation(typed.replaceAll('`', '').trim())
  return [
    /^\.{0,2}\/|^\S+$/.test(path) ? toWorktreePath(root, path) : path,
    first === undefined ? '' : `:${first}`,
    last === undefined ? '' : `-${last}`,
    anchor === undefined ? '' : `#${anchor}`,
  ].join('')
}
