import { Refusal } from '../../base/errors/refusal.ts'
import type { Part } from '../../base/parts.ts'
import { findingOf, type Seen } from '../doctor/check.ts'
import { bubblewrap, flock, git, node } from '../doctor/programs.ts'

/** The quickest of the doctor's checks. Whether a sandbox really starts is left to the doctor. */
const NEEDS: [Part[], () => Seen | Promise<Seen>][] = [
  [['distribution'], node],
  [['distribution'], git],
  [['kernel'], flock],
  [['harness', 'execution'], bubblewrap],
]

export async function requireNeeds(parts: Part[]): Promise<void> {
  for (const [needy, examine] of NEEDS) {
    const part = needy.find((each) => parts.includes(each))
    const fault = part && (await faultIn(examine))
    if (!fault) continue
    const detail = `the part "${part}" cannot work here: ${fault.detail}`
    throw new Refusal({ code: 'need_missing', reason: 'environment', detail, remedy: fault.fix })
  }
}

export async function faultIn(examine: () => Seen | Promise<Seen>) {
  try {
    return (await examine()).findings?.[0]
  } catch (error) {
    return findingOf(error)
  }
}
