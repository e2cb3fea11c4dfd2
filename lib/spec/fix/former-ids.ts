/** A branch that began before a Module was renamed brings tests that declare its scenarios by their old ids. */
import type { Mend } from '#schemas/fix'
import { readDeclarations } from '../declarations/declarations.ts'
import type { PendingEdits } from '../edit/pending-edits.ts'
import type { Specs } from '../load/model.ts'
import { findSuccessors, renameId } from '../queries/successors.ts'
import { rewriteDeclarations } from '../reshape/references/declarations.ts'
import { SpecIndex } from '../validation/model/spec-index.ts'

export async function fixFormerIds(
  root: string,
  specs: Specs,
  edits: PendingEdits,
): Promise<Mend[]> {
  const successors = findSuccessors(specs)
  if (successors.size === 0) return []
  const index = new SpecIndex(root, specs)
  const unknown = (await readDeclarations(specs)).valid.filter(
    ({ scenario_id }) => !index.node(scenario_id),
  )
  const renamed = new Map<string, string>()
  const mends = unknown.flatMap(({ scenario_id: id, path }): Mend | [] => {
    // A merge gives the longer id only if the shorter one is the heir's own, so the longer is tried first.
    const found = [...successors]
      .flatMap(([from, to]) => {
        const short = renameId(id, from, to, () => false)
        const long = renameId(id, from, to, (each) => each === short)
        return [long, short].flatMap((each) =>
          index.node(each)?.owner === to ? { module: to, to: each } : [],
        )
      })
      .at(0)
    if (found) renamed.set(id, found.to)
    return found ? { kind: 'verifies', path, ...found } : []
  })
  rewriteDeclarations(edits, unknown, renamed)
  return mends
}
