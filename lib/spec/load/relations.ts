import type { Field } from '../../base/json/json.ts'
import { mapFormerIds } from '../../base/project/former-ids.ts'
import { listed } from '../../base/text/text.ts'
import { isLoaded, type SpecModule, type Specs } from './model.ts'
import { limitedSuggestions } from './suggestions.ts'

const HOW_TO_REGISTER = {
  module: 'To make a new Module, run: concorde module add ID --title TITLE',
  document: 'A new document needs its path in "owns".',
}

/** Checks that each relation between Modules has a known target, and that `contains` forms a forest. */
export function linkModules(specs: Specs): void {
  findUnknownTargets(specs)
  for (const module of specs.modules.values()) linkChildren(specs, module)
  findCycles(specs)
}

function findUnknownTargets(specs: Specs): void {
  const { faults, registry, modules, documentsById } = specs
  const registered = new Set(registry.value.modules.map(({ id }) => id))
  const lacksDocuments = [...registered].some((id) => !isLoaded(specs, id))
  const suggest = limitedSuggestions()
  for (const module of modules.values()) {
    for (const relation of ['contains', 'uses', 'includes'] as const) {
      for (const [index, declaration] of module.block[relation].entries()) {
        const { target } = declaration
        const kind = 'kind' in declaration ? declaration.kind : 'module'
        const known = kind === 'module' ? registered : documentsById
        if (kind === 'external' || known.has(target)) continue
        const successor = mapFormerIds(registry.value.modules).get(target)
        const hint = successor ? `It is now ${successor}. ` : suggest(target, () => known.keys())
        const fault = {
          rule: 'relation.endpoints',
          module: module.id,
          location: locate(module, [relation, index, 'target']),
          detail: `${module.id} ${relation} ${target}, which is not a known ${kind}`,
          remedy: `${hint}Correct the id, or drop the relation. ${HOW_TO_REGISTER[kind]}`,
        }
        if (kind === 'document' && lacksDocuments) faults.addConsequence(fault)
        else faults.add(fault)
      }
    }
  }
}

function linkChildren({ modules, faults }: Specs, parent: SpecModule): void {
  for (const [index, { target }] of parent.block.contains.entries()) {
    const child = modules.get(target)
    if (child?.parent !== undefined) {
      faults.add({
        rule: 'contains.single-parent',
        subject: target,
        location: locate(parent, ['contains', index, 'target']),
        detail: `${parent.id} contains ${target}, which ${child.parent} already contains`,
        remedy: 'Keep one "contains". Another Module that needs it declares "uses".',
      })
    } else if (child) child.parent = parent.id
  }
}

function findCycles({ modules, faults }: Specs): void {
  const visited = new Set<SpecModule>()
  for (const start of modules.values()) {
    const trail: SpecModule[] = []
    let module: SpecModule | undefined = start
    for (; module && !visited.has(module); module = modules.get(module.parent ?? '')) {
      visited.add(module)
      trail.push(module)
    }
    if (!module || !trail.includes(module)) continue
    const cycle = [...trail.slice(trail.indexOf(module)), module].map(({ id }) => id).reverse()
    faults.add({
      rule: 'contains.acyclic',
      subject: module.id,
      location: locate(module, ['contains']),
      detail: `"contains" runs in a circle, through ${listed(cycle)}`,
      remedy: 'Drop one of these relations, or make it "uses".',
    })
  }
}

function locate(module: SpecModule, field: Field) {
  return module.entry.metadata.locate(['module', ...field])
}
