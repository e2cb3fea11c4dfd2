/** Declares the imports between Modules that no relation allows yet. */
import type { Mend } from '#schemas/fix'
import { groupBy } from '../../base/collections.ts'
import { compareBytes } from '../../base/files/paths.ts'
import { surveyOf } from '../drift/analyze.ts'
import { type Accepted, against } from '../drift/baseline.ts'
import type { Draft } from '../edit/pending-edits.ts'
import { addUses } from '../edit/stub.ts'
import type { SpecModule, Specs } from '../load/model.ts'

export async function mendUses(root: string, specs: Specs, draft: Draft, accepted?: Accepted) {
  const { undeclared } = await surveyOf(specs, root, root, [])
  const { fresh } = against(undeclared, accepted?.imports ?? [])
  const mends: Mend[] = []
  // Of a shared file's Modules, one relation is enough.
  for (const [user, links] of groupBy(fresh, ({ users }) => users[0] as SpecModule)) {
    const byProvider = [...groupBy(links, ({ providers }) => providers[0] as SpecModule)]
    byProvider.sort(([left], [right]) => compareBytes(left.id, right.id))
    addUses(
      draft,
      specs,
      user,
      byProvider.map(([provider]) => provider),
    )
    for (const [{ id }, [link]] of byProvider) {
      mends.push({ kind: 'uses', module: user.id, path: link?.from ?? '', to: id })
    }
  }
  return mends
}
