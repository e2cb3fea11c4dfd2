import { existsSync } from 'node:fs'
import type { ImportAnalysis } from './analyze.ts'
import { type Baseline, EMPTY_BASELINE, readBaseline, readBaselineIn } from './baseline.ts'
import { acceptGaps } from './gaps.ts'

interface Flags {
  baseline?: string
  /** The file that will be written. */
  destination?: string
  acceptsUnread: boolean
}

/** What this run of `drift` accepts. */
export async function chooseBaseline(
  analysis: ImportAnalysis,
  { baseline, destination, acceptsUnread }: Flags,
): Promise<Baseline> {
  if (acceptsUnread) {
    const file = baseline ?? destination ?? ''
    const earlier =
      file === destination && !existsSync(file) ? EMPTY_BASELINE : await readBaseline(file)
    return { ...earlier, ...acceptGaps(analysis, earlier) }
  }
  if (baseline !== undefined) return readBaseline(baseline)
  if (destination) {
    return { imports: analysis.undeclared, uses: analysis.unused, ...acceptGaps(analysis) }
  }
  // Without the flag all drift is reported, but `--strict` must pass on what `setup` has accepted.
  const { unread, unresolved } = await readBaselineIn(analysis.specs.tree)
  return { ...EMPTY_BASELINE, unread, unresolved }
}
