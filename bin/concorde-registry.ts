import { join } from 'node:path'
import { usageError } from '../lib/base/errors/refusal.ts'
import { replaceJson } from '../lib/base/files/files.ts'
import { commitHint } from '../lib/cli/text/commit-hint.ts'
import { specCommand } from '../lib/spec/command.ts'
import type { Specs } from '../lib/spec/load/model.ts'
import { openSpecs } from '../lib/spec/load/specs.ts'
import { refreshRegistry } from '../lib/spec/registry.ts'

export default specCommand({
  name: 'registry',
  summary: "Refresh the registry from the Modules' metadata, or check that it is fresh",
  parameters: {
    write: { type: 'switch', help: 'Rewrite the records that differ.' },
    check: { type: 'switch', help: 'Only report them.' },
  },
  result: 'registry-result',

  async run({ write, check }, { project: { root } }) {
    if (write === check) throw usageError('one mode is needed', 'Give --write or --check.')
    const specs = await openSpecs(root)
    const { registry, modules, faults } = specs
    const unreadable = registry.value.modules.map(({ id }) => id).filter((id) => !modules.has(id))
    if (unreadable.length > 0) faults.refuse(new Set(unreadable))

    const { mirrored, stale } = refreshRegistry(specs)
    const result = { registry: registry.path, stale: stale.map(({ id }) => id) }
    if (stale.length === 0) return { result, status: write ? 'unchanged' : 'success' }
    if (write) {
      replaceJson(join(root, registry.path), mirrored)
      const artifacts = [registry.path]
      return { result, artifacts, message: commitHint(root, artifacts, 'Refresh the registry') }
    }
    return { result, status: 'invalid', findings: await mirrorFindings(root, specs) }
  },
})

/** Validation is loaded only now, so that a fresh registry is confirmed without its cost. */
async function mirrorFindings(root: string, specs: Specs) {
  const { SpecIndex } = await import('../lib/spec/validation/model/spec-index.ts')
  const { runRules } = await import('../lib/spec/validation/validate.ts')
  const { RULES } = await import('../lib/spec/validation/rules.ts')
  const mirror = RULES.filter(({ id }) => id === 'CHK.registry.mirror')
  return runRules(new SpecIndex(root, specs), mirror)
}
