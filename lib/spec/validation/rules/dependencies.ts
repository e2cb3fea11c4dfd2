/** The rules on `contains`, `uses` and `includes`. */

import { listed } from '../../../base/text/text.ts'
import type { SpecModule } from '../../load/model.ts'
import type { SpecNode } from '../../nodes.ts'
import type { Problem } from '../model/rule.ts'
import type { SpecIndex } from '../model/spec-index.ts'
import { type Declared, findRepeats, isBlank, listDeclared, listDeclaredBy } from './declared.ts'
import { lacksGlossary } from './glossary.ts'
import { linksInMeaning } from './meanings.ts'

export function* checkRootCount(specIndex: SpecIndex): Iterable<Problem> {
  const { modules, registry, faults } = specIndex.specs
  // Where the tree is broken or partly unknown, a Module only seems to lack a parent.
  const isBroken =
    modules.size < specIndex.registered.size ||
    faults.all.some(({ rule }) => rule.startsWith('contains.')) ||
    listDeclared(specIndex, 'contains').some(({ target }) => !modules.has(target))
  const roots = [...modules.values()].filter(({ parent }) => parent === undefined)
  const [first, second] = roots
  if (isBroken || roots.length === 1) return
  if (!first || !second) {
    yield {
      location: registry.locate(['modules']),
      detail: 'a project should have one root Module, but no Module is registered',
      remedy: 'Add a record with the "id" and the "entry" of the root Module.',
    }
    return
  }
  yield {
    location: second.entry.metadata.locate(['document', 'owner']),
    detail: `a project should have one root Module, but ${roots.length} have no parent: ${listed(roots.map(({ id }) => id))}`,
    remedy: `Add each but the root to the "contains" of its parent, as in: {"target": "${second.id}", "meaning": "#anchor"}`,
    subject: second.id,
  }
}

export function findSelfUses(specIndex: SpecIndex): Problem[] {
  return listDeclared(specIndex, 'uses')
    .filter(({ module, target }) => target === module.id)
    .map(({ module, at }) => ({
      location: at('target'),
      detail: `"uses" must name another Module, but ${module.id} names itself`,
      remedy: 'Delete this relation.',
      subject: module.id,
    }))
}

export function repeatedTargetsCheck(relation: 'uses' | 'includes') {
  return function* (specIndex: SpecIndex): Iterable<Problem> {
    const all = listDeclared(specIndex, relation)
    for (const [again, first] of findRepeats(all, ({ module, target }) => [module.id, target])) {
      yield {
        location: again.at('target'),
        detail: `"${relation}" must name ${again.target} once, but line ${first.at('target').line} names it too`,
        remedy: 'Merge the two into one.',
        subject: again.module.id,
      }
    }
  }
}

export function* findUnknownReliances(specIndex: SpecIndex): Iterable<Problem> {
  const { registered, suggest } = specIndex
  for (const { module, target, relies_on = [], at } of listDeclared(
    specIndex,
    'contains',
    'uses',
  )) {
    if (!registered.has(target)) continue
    const isOffered = (node: SpecNode) =>
      node.owner === target && (node.kind === 'concept' || 'promise' in node)
    for (const [index, id] of relies_on.entries()) {
      const namesakes = specIndex.nodesWithId(id)
      const [node] = namesakes
      if (namesakes.some(isOffered) || lacksGlossary(specIndex, id)) continue
      if (node ? !registered.has(node.owner) : mayBeUnreadIn(specIndex, target, id)) continue
      const offered = () => specIndex.nodes.filter(isOffered).map((each) => each.id)
      yield {
        location: at('relies_on', index),
        detail: `"relies_on" takes the requirements, scenarios, contracts and concepts of ${target}, but ${id} is ${node ? `a ${node.kind} of ${node.owner}` : 'not defined'}`,
        remedy: `${node ? '' : suggest(id, offered)}Correct the id, or delete it here.`,
        subject: module.id,
      }
    }
  }
}

export function* findUnlistedReliances(
  specIndex: SpecIndex,
  module: SpecModule,
): Iterable<Problem> {
  for (const dependency of listDeclaredBy(module, 'contains', 'uses')) {
    const { target, meaning, relies_on, at } = dependency
    if (!relies_on) continue
    const accounted = new Set(relies_on)
    for (const { path, fragment } of linksInMeaning(specIndex, dependency)) {
      const node = specIndex.node(fragment)
      const isPromise = node && 'promise' in node && node.document?.path === path
      if (!isPromise || node.owner !== target || accounted.has(fragment)) continue
      accounted.add(fragment)
      yield {
        location: at('relies_on'),
        detail: `the text at ${meaning} links ${fragment}, but "relies_on" omits it`,
        remedy: `Add "${fragment}" to "relies_on", or delete the link.`,
        subject: module.id,
      }
    }
  }
}

export function findSelfInclusions(specIndex: SpecIndex): Problem[] {
  return listDeclared(specIndex, 'includes')
    .filter((inclusion) => includesItself(specIndex, inclusion))
    .map(({ module, target, at }) => ({
      location: at('target'),
      detail: `"includes" is for what lies outside ${module.id}, but ${target} is in its own Spec`,
      remedy: 'Delete this inclusion. A Module always reads its own documents.',
      subject: module.id,
    }))
}

export function includesItself({ specs }: SpecIndex, inclusion: Declared<'includes'>): boolean {
  const { module, kind, target } = inclusion
  if (kind === 'document') return specs.documentsById.get(target)?.owner === module.id
  return kind === 'module' && target === module.id
}

export function findInclusionsWithoutReason(specIndex: SpecIndex): Problem[] {
  return listDeclared(specIndex, 'includes')
    .filter(({ reason }) => isBlank(reason))
    .map(({ module, target, at }) => ({
      location: at('reason'),
      detail: `an inclusion must have a reason, but that of ${target} is empty`,
      remedy: `Say in "reason" what ${module.id} needs from it.`,
      subject: module.id,
    }))
}

function mayBeUnreadIn(specIndex: SpecIndex, module: string, id: string): boolean {
  return id.startsWith('concept.') ? specIndex.mayBeUnread(id) : specIndex.partlyRead.has(module)
}
