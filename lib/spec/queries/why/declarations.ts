import type { GivingDeclaration } from '#schemas/why'
import type { Field } from '../../../base/json/json.ts'
import { RANK } from '../../../base/ownership/levels.ts'
import { type BindingHolding, bindingsIn, type Holding } from '../../grant/sets.ts'
import { type SelectionReason, specContext } from '../../grant/spec-context.ts'
import { filesOf, type SpecDocument, type SpecModule, type Specs } from '../../load/model.ts'
import type { Ground } from './sources.ts'

/** A statement in a Module's metadata. */
interface Site {
  relation: string
  target: string
  document: SpecDocument
  field: Field
}

const SITES: Record<Holding, (module: SpecModule, written: string, specs: Specs) => Site[]> = {
  context: (module, written, specs) =>
    [...specContext(specs, module)]
      .filter(([document]) => filesOf(document).includes(written))
      .flatMap(([, reasons]) => reasons)
      .flatMap((reason) => selectingSites(module, written, reason)),
  documents: owningSites,
  glossary: ({ entry }, target) => [
    { relation: 'glossary', target, document: entry, field: ['module', 'glossary'] },
  ],
  entries: bindingSites('entries'),
  matches: bindingSites('matches'),
  open: bindingSites('open'),
  externals: (module, written) => relationSites(module, 'includes', written),
}

/** Where the grounds are declared: each place once, at its highest level, the highest first. */
export function declarationsOf(specs: Specs, grounds: Ground[]): GivingDeclaration[] {
  const declarations = new Map<string, GivingDeclaration>()
  const ranked = [...grounds].sort(
    (left, right) => RANK[right.share.level] - RANK[left.share.level],
  )
  for (const { share, module, written } of ranked) {
    for (const { document, field, ...stated } of SITES[share.holding](module, written, specs)) {
      const { path, line = 1, field: name = '' } = document.metadata.locate(field)
      const key = `${path}\0${name}`
      if (declarations.has(key)) continue
      declarations.set(key, {
        level: share.level,
        set: share.set,
        module: module.id,
        ...stated,
        path: document.metadata.path,
        line,
        field: name,
      })
    }
  }
  return [...declarations.values()]
}

function selectingSites(module: SpecModule, file: string, reason: SelectionReason): Site[] {
  if (reason.relation === 'owns') return owningSites(module, file)
  return relationSites(module, reason.relation as Relation, reason.id)
}

function owningSites({ block, entry }: SpecModule, file: string): Site[] {
  return block.owns.flatMap((target, index) => {
    const site = { relation: 'owns', target, document: entry, field: ['module', 'owns', index] }
    return filesOf({ path: target }).includes(file) ? site : []
  })
}

type Relation = 'contains' | 'uses' | 'includes'

function relationSites({ block, entry }: SpecModule, relation: Relation, wanted: string): Site[] {
  return block[relation].flatMap(({ target }, index) => {
    const field = ['module', relation, index, 'target']
    return target === wanted ? { relation, target, document: entry, field } : []
  })
}

function bindingSites(holding: BindingHolding) {
  const relation = holding === 'open' ? 'opens' : 'binds'
  return (module: SpecModule, target: string): Site[] =>
    bindingsIn(holding, module)
      .filter(({ path }) => path === target)
      .map(({ document, field }) => ({ relation, target, document, field }))
}
