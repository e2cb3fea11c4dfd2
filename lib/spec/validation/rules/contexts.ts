/** The rules on what a Module's Spec context holds. */

import { groupBy } from '../../../base/collections.ts'
import {
  contextModules,
  type SelectionReason,
  selectSpecContext,
} from '../../grant/spec-context.ts'
import type { SpecDocument, SpecModule } from '../../load/model.ts'
import type { Problem } from '../model/rule.ts'
import type { SpecIndex } from '../model/spec-index.ts'
import { listDeclared, listEdges } from './declared.ts'
import { includesItself } from './dependencies.ts'

export function* findRedundantInclusions(specIndex: SpecIndex): Iterable<Problem> {
  const { modules, documentsById } = specIndex.specs
  const inclusions = listDeclared(specIndex, 'includes').filter(
    (inclusion) => inclusion.kind !== 'external' && !includesItself(specIndex, inclusion),
  )
  for (const [module, own] of groupBy(inclusions, (inclusion) => inclusion.module)) {
    const context = knownContext(specIndex, module)
    for (const { kind, target, at } of context ? own : []) {
      const documents =
        kind === 'module' ? modules.get(target)?.documents : [documentsById.get(target)]
      // Where a Module and its only document are both included, the document is the one to drop.
      const isOther = (reason: SelectionReason) =>
        reason.relation !== 'includes' || (kind === 'document' && reason.kind === 'module')
      const others = (documents ?? []).map((each) => each && context?.get(each)?.find(isOther))
      const [other] = others
      if (!other || others.includes(undefined)) continue
      yield {
        location: at('target'),
        detail: `an inclusion should add a document, but "${other.relation}" of ${other.id} selects ${target} already`,
        remedy: 'Delete this inclusion.',
        subject: module.id,
      }
    }
  }
}

export function* findDocumentsOutsideContext(specIndex: SpecIndex): Iterable<Problem> {
  for (const [owner, needs] of groupBy(referencesToOtherModules(specIndex), (need) => need.owner)) {
    const module = specIndex.specs.modules.get(owner)
    const context = module && knownContext(specIndex, module)
    for (const { id, document, locate } of needs) {
      if (!context || context.has(document)) continue
      const inclusion = JSON.stringify({ kind: 'document', target: document.id, reason: '…' })
      yield {
        location: locate(),
        detail: `${owner} must be able to read about ${id}, but ${document.path} is not in its Spec context`,
        remedy: `Select that document through "uses" of ${document.owner}, or add to "includes": ${inclusion}`,
        subject: owner,
      }
    }
  }
}

/** The documents of other Modules that define what a Module's relations name. */
export function referencesToOtherModules(specIndex: SpecIndex) {
  const contracts = listDeclared(specIndex, 'participates').map(({ module, contract, at }) => {
    return { owner: module.id, id: contract, kinds: ['contract'], locate: () => at('contract') }
  })
  const related = listEdges(specIndex, 'relates').map(({ owner, target, at }) => {
    return { owner, id: target, kinds: ['realization', 'module'], locate: () => at('target') }
  })
  return [...contracts, ...related].flatMap((need) => {
    const [node, duplicate] = specIndex.nodesWithId(need.id)
    if (!node?.document || duplicate || node.owner === need.owner) return []
    return need.kinds.includes(node.kind) ? [{ ...need, document: node.document }] : []
  })
}

/** The Module's Spec context, unless it draws on something unknown or unreadable. */
function knownContext(specIndex: SpecIndex, module: SpecModule) {
  const { specs, partlyRead } = specIndex
  const defines = (document: SpecDocument, id: string) =>
    specIndex.nodesWithId(id).some((node) => 'promise' in node && node.document === document)
  const isKnown =
    contextModules(specs, module).every((id) => specs.modules.has(id) && !partlyRead.has(id)) &&
    module.block.includes.every(
      ({ kind, target }) => kind !== 'document' || specs.documentsById.has(target),
    )
  return isKnown ? selectSpecContext(specs, module, defines) : undefined
}
