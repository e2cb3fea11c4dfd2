/** Declares the imports between Modules that no relation allows yet. */
import type { Finding } from '#schemas/envelope'
import type { Mend } from '#schemas/fix'
import { groupBy } from '../../base/collections.ts'
import { compareBytes } from '../../base/files/paths.ts'
import { analyzeImports } from '../drift/analyze.ts'
import { type Baseline, compareWithBaseline, readBaselineIn } from '../drift/baseline.ts'
import { violationFinding } from '../drift/findings.ts'
import type { PendingEdits } from '../edit/pending-edits.ts'
import { addUses } from '../edit/stub.ts'
import type { SpecModule, Specs } from '../load/model.ts'

/** `unmended` receives a finding for each import that breaks a rule, which no `uses` may override. */
export async function fixUses(
  root: string,
  specs: Specs,
  edits: PendingEdits,
  baseline?: Baseline,
  unmended: Finding[] = [],
) {
  const { violations } = await analyzeImports(specs, root, root, [])
  const undeclared = violations.filter(({ kind }) => kind === 'undeclared')
  const { fresh } = compareWithBaseline(undeclared, baseline?.imports ?? [])
  const { imports: accepted } = baseline ?? (await readBaselineIn(specs.tree))
  for (const violation of compareWithBaseline(violations, accepted).fresh) {
    if (violation.kind !== 'undeclared') unmended.push(violationFinding(specs, violation))
  }
  const mends: Mend[] = []
  // If several Modules share the file, a relation of one of them is enough.
  for (const [user, links] of groupBy(fresh, ({ users }) => users[0] as SpecModule)) {
    const byProvider = [...groupBy(links, ({ providers }) => providers[0] as SpecModule)]
    byProvider.sort(([left], [right]) => compareBytes(left.id, right.id))
    addUses(
      edits,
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
