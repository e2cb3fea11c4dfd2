import { existsSync } from 'node:fs'
import type { ImportAnalysis } from './analyze.ts'
import { type Baseline, EMPTY_BASELINE, readBaseline, readBaselineIn } from './baseline.ts'
import { acceptGaps } from './gaps.ts'

interface Flags {
  baseline?: string
  /** The file that will be written. */
  destination?: string
  acceptsUnread: boolean
  acceptsCycles: boolean
}

/** What this run of `drift` accepts. */
export async function chooseBaseline(
  analysis: ImportAnalysis,
  { baseline, destination, acceptsUnread, acceptsCycles }: Flags,
): Promise<Baseline> {
  const { violations, unused, cycleEdges } = analysis
  if (acceptsUnread || acceptsCycles) {
    const file = baseline ?? destination ?? ''
    const earlier =
      file === destination && !existsSync(file) ? EMPTY_BASELINE : await readBaseline(file)
    return {
      ...earlier,
      ...(acceptsUnread && acceptGaps(analysis, earlier)),
      ...(acceptsCycles && { cycles: cycleEdges }),
    }
  }
  if (baseline !== undefined) return readBaseline(baseline)
  if (destination) {
    return { imports: violations, uses: unused, cycles: cycleEdges, ...acceptGaps(analysis) }
  }
  // Without the flag every error is reported, but `--strict` must pass on the warnings that `setup` has accepted.
  return { ...(await readBaselineIn(analysis.specs.tree)), imports: [] }
}
