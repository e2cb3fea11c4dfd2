/** `module use` and `module unuse`. */
import type { Use } from '#schemas/metadata'
import { Refusal, usageError } from '../../../base/errors/refusal.ts'
import { withoutValue } from '../../../base/json/edit.ts'
import { shellCommand, singleSpaced } from '../../../base/text/text.ts'
import { findModuleBan } from '../../drift/rules/bans.ts'
import { findRoute } from '../../drift/rules/cycles.ts'
import type { SpecModule, Specs } from '../../load/model.ts'
import { findNamedModule } from '../../promises/named-module.ts'
import { addUses, removeUsesStub } from '../stub.ts'
import type { RuleEdit } from './edit-rules.ts'
import { checkReason } from './reason.ts'

export async function planUse(
  edit: RuleEdit,
  names: string[],
  { only, reason }: { only?: Use['only']; reason?: string },
): Promise<string[]> {
  const { specs, module, edits, notes } = edit
  const why = reason === undefined ? undefined : checkReason(reason)
  const providers = await findOtherModules(edit, names)
  const scope = only ? `, only ${only === 'tests' ? 'in tests' : 'for types'}` : ''
  const added: SpecModule[] = []
  const changes = providers.flatMap((provider) => {
    const index = module.block.uses.findIndex(({ target }) => target === provider.id)
    const old = module.block.uses[index]
    refuseBan(specs, module, provider)
    if (old && why)
      notes.push(`--reason was not written, since ${old.meaning} explains ${provider.id}.`)
    if (old && old.only === only) return []
    const route = only ? undefined : findRoute(listUnlimitedUses(specs), provider.id, module.id)
    if (route) notes.push(`This closes a cycle: ${[module.id, ...route].join(' -> ')}`)
    if (!old) added.push(provider)
    else if (only) edits.setJson(module.entry.metadata, ['module', 'uses', index, 'only'], only)
    else removeValue(edit, ['module', 'uses', index, 'only'])
    return `${module.id} now uses ${provider.id}${old && !only ? ', without a limit' : scope}`
  })
  if (added.length > 0) addUses(edits, specs, module, added, { only, reason: why })
  return changes
}

export async function planUnuse(edit: RuleEdit, names: string[]): Promise<string[]> {
  const { specs, module, edits, notes } = edit
  const providers = await findOtherModules(edit, names)
  const dropped = module.block.uses.filter((use) => providers.some(({ id }) => id === use.target))
  const kept = module.block.uses.filter((use) => !dropped.includes(use))
  for (const { id } of providers) {
    if (!module.block.contains.some(({ target }) => target === id)) continue
    const ban = shellCommand(['concorde', 'module', 'forbid', module.id, id])
    notes.push(
      `${module.id} contains ${id}, and so may still import it. To stop that: ${ban} --reason TEXT`,
    )
  }
  if (dropped.length === 0) return []
  edits.setJson(module.entry.metadata, ['module', 'uses'], kept)
  for (const use of dropped) {
    const isShared = kept.some(({ meaning }) => meaning === use.meaning)
    if (isShared || !removeUsesStub(edits, specs, module, use)) {
      const path = use.meaning.startsWith('#') ? module.entry.path : ''
      notes.push(`The text at ${path}${use.meaning} stays, for you to edit.`)
    }
  }
  return dropped.map(({ target }) => `${module.id} no longer uses ${target}`)
}

export async function findOtherModules(
  { specs, place, module, subjects }: RuleEdit,
  names: string[],
) {
  const found = new Set<SpecModule>()
  for (const name of names) {
    const other = await findNamedModule(specs, place, name)
    if (other === module)
      throw usageError(`"${name}" is ${module.id} itself`, 'Name another Module.')
    found.add(other)
    subjects.add(other.id)
  }
  return [...found]
}

/** Removes a key or an item from the Module's metadata, and a list that this leaves empty. */
export function removeValue({ edits, module }: RuleEdit, field: (string | number)[]): void {
  edits.edit(module.entry.metadata.path, (text) => withoutValue(text, field))
}

function refuseBan(specs: Specs, user: SpecModule, provider: SpecModule): void {
  const ban = findModuleBan(specs, user, provider)
  if (!ban) return
  const { by, target, reason, index } = ban
  throw new Refusal({
    code: 'import_forbidden',
    detail: `${by.id} forbids ${target}: "${singleSpaced(reason)}"`,
    remedy: `If that no longer holds, first run: ${shellCommand(['concorde', 'module', 'unforbid', by.id, target])}`,
    location: by.entry.metadata.locate(['module', 'forbids', index]),
  })
}

function listUnlimitedUses({ modules }: Specs) {
  return [...modules.values()].flatMap(({ id: from, block }) =>
    block.uses.flatMap(({ target: to, only }) => (only ? [] : { from, to })),
  )
}
