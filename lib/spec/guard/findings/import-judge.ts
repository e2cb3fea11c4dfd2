import type { Snapshot, WorktreeRecord } from '#schemas/guard-session'
import { firstFrom } from '../../../base/collections.ts'
import { compareWithBaseline, readBaselineIn } from '../../drift/baseline.ts'
import { Codebase, IN_NODE_MODULES } from '../../drift/codebase/codebase.ts'
import { memoize } from '../../drift/codebase/lookup.ts'
import { violationFinding } from '../../drift/findings.ts'
import { judgeImports } from '../../drift/rules/judge.ts'
import { listImportsOfFile, listImportsOfText } from '../../drift/sources.ts'
import { ownershipOf } from '../../grant/ownership.ts'
import type { Specs } from '../../load/model.ts'
import type { Checkout } from '../boundary/checkout.ts'
import { MISSING } from '../session/snapshot.ts'

export interface ImportFinding {
  /** The same for the same import on another line. */
  key: string
  path: string
  text: string
}

/** Judges a file, or a former text of it. */
export type Judge = (path: string, text?: string) => Promise<ImportFinding[]>

/** With a fault in the Specs, an allowed import could look forbidden. The user hears of the fault instead. */
export async function createJudge(
  checkout: Checkout,
  { snapshot }: WorktreeRecord,
): Promise<Judge> {
  const specs = await checkout.soundSpecs()
  if (!specs) return async () => []
  const codebase = await openCodebase(specs, snapshot)
  const baseline = await readBaselineIn(specs.tree)
  return async (path, text) => {
    const imports = await (text === undefined
      ? listImportsOfFile(codebase, path)
      : listImportsOfText(codebase, path, text))
    const violations = judgeImports(specs, codebase, imports)
    return compareWithBaseline(violations, baseline.imports).fresh.map((violation) => {
      const { rule_id, line, message, remediation } = violationFinding(specs, violation)
      const place = line ? `${path}:${line}` : path
      const key = `${rule_id} ${violation.to}`
      return { key, path, text: `${place}: ${message} [${rule_id}]. ${remediation}` }
    })
  }
}

/**
 * The same files as `Codebase.load` finds, but without a walk of the worktree: those that Git tracks, with what
 * the session knows to be uncommitted. A file's Modules are looked up only when an import leads there.
 */
async function openCodebase(specs: Specs, snapshot?: Snapshot): Promise<Codebase> {
  const { tree, modules } = specs
  if (!snapshot) return Codebase.load(tree.root, specs)
  const tracked = await tree.tracked()
  const uncommitted = Object.keys(snapshot.dirty)
  const gone = new Set(uncommitted.filter((path) => snapshot.dirty[path]?.stamp === MISSING))
  const present = uncommitted.filter((path) => !gone.has(path) && !IN_NODE_MODULES.test(path))
  const added = present.filter((path) => tracked[firstFrom(tracked, path)] !== path)
  // An edit tool may have written a file that Git ignores.
  const ignored = await tree.ignored(added).catch(() => new Set<string>())
  const files = (gone.size > 0 ? tracked.filter((path) => !gone.has(path)) : tracked).concat(
    added.filter((path) => !ignored.has(path)),
  )
  const get = memoize((path) => {
    const isFile = codebase.has(path) && tree.kind(path) === 'file'
    const ids = new Set(
      isFile
        ? ownershipOf(specs)
            .of(path)
            .map(({ module }) => module)
        : [],
    )
    return [...ids].flatMap((id) => modules.get(id) ?? [])
  })
  const has = (path: string) => get(path).length > 0
  const codebase: Codebase = new Codebase(tree.root, tree, files, { get, has })
  return codebase
}
