/** Which checks a change can have made fail. */
import type { Impact } from '#schemas/impact'
import type { Check } from '../../base/checks.ts'
import { withoutSlash } from '../../base/paths.ts'
import { CONFIG } from '../../base/places.ts'
import { askSpecs } from '../../cli/call.ts'

export interface Reach {
  /** Those that have a changed path, or include it as external material. */
  modules: string[]
  /** Whether the change is to the check itself, or to one of its inputs. */
  touches(check: Check): boolean
}

export async function reachSince(root: string, base: string): Promise<Reach> {
  const { paths } = await askSpecs<Impact>(root, 'impact', { base })
  const modules = paths.flatMap((each) => (each.kind === 'external' ? each.modules : each.owners))
  const isChanged = (input: string) =>
    paths.some(({ path }) => `${path}/`.startsWith(`${withoutSlash(input)}/`))
  return {
    modules: [...new Set(modules)],
    touches: ({ file, inputs, argv }) =>
      [file, ...inputs, ...(argv.includes('{python}') ? [CONFIG] : [])].some(isChanged),
  }
}
