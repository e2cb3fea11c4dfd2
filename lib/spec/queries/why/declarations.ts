import type { GivingDeclaration } from '#schemas/why'
import type { Field } from '../../../base/json/json.ts'
import { RANK } from '../../../base/ownership/levels.ts'
import { type BindingSource, bindingsIn, type PathSource } from '../../grant/sets.ts'
import { type SelectionReason, selectSpecContext } from '../../grant/spec-context.ts'
import { filesOf, type SpecDocument, type SpecModule, type Specs } from '../../load/model.ts'
import type { GrantSource } from './sources.ts'

/** A statement in a Module's metadata. */
interface DeclarationSite {
  relation: string
  target: string
  document: SpecDocument
  field: Field
}

const SITES: Record<
  PathSource,
  (module: SpecModule, written: string, specs: Specs) => DeclarationSite[]
> = {
  context: (module, written, specs) =>
    [...selectSpecContext(specs, module)]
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

/** Where the sources of a grant are declared: each place once, at its highest level, the highest first. */
export function locateDeclarations(specs: Specs, sources: GrantSource[]): GivingDeclaration[] {
  const declarations = new Map<string, GivingDeclaration>()
  const ranked = [...sources].sort(
    (left, right) => RANK[right.component.level] - RANK[left.component.level],
  )
  for (const { component, module, written } of ranked) {
    for (const { document, field, ...stated } of SITES[component.origin](module, written, specs)) {
      const { path, line = 1, field: name = '' } = document.metadata.locate(field)
      const key = `${path}\0${name}`
      if (declarations.has(key)) continue
      declarations.set(key, {
        level: component.level,
        set: component.set,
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

function selectingSites(
  module: SpecModule,
  file: string,
  reason: SelectionReason,
): DeclarationSite[] {
  if (reason.relation === 'owns') return owningSites(module, file)
  return relationSites(module, reason.relation as Relation, reason.id)
}

function owningSites({ block, entry }: SpecModule, file: string): DeclarationSite[] {
  return block.owns.flatMap((target, index) => {
    const site = { relation: 'owns', target, document: entry, field: ['module', 'owns', index] }
    return filesOf({ path: target }).includes(file) ? site : []
  })
}

type Relation = 'contains' | 'uses' | 'includes'

function relationSites(
  { block, entry }: SpecModule,
  relation: Relation,
  wanted: string,
): DeclarationSite[] {
  return block[relation].flatMap(({ target }, index) => {
    const field = ['module', relation, index, 'target']
    return target === wanted ? { relation, target, document: entry, field } : []
  })
}

function bindingSites(origin: BindingSource) {
  const relation = origin === 'open' ? 'opens' : 'binds'
  return (module: SpecModule, target: string): DeclarationSite[] =>
    bindingsIn(origin, module)
      .filter(({ path }) => path === target)
      .map(({ document, field }) => ({ relation, target, document, field }))
}
