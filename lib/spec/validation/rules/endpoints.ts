/** The rules on the ends of `relates`, of the glossary's relations, and of `participates`. */

import type { SpecNode } from '../../nodes.ts'
import type { Problem } from '../model/rule.ts'
import type { SpecIndex } from '../model/spec-index.ts'
import { type Edge, findRepeats, isBlank, listDeclared, listEdges } from './declared.ts'
import { lacksGlossary } from './glossary.ts'

type Kinds = SpecNode['kind'][]

const TARGET_KINDS: Record<Edge['type'], Kinds> = {
  relates: ['concept', 'realization', 'module'],
  narrows: ['concept'],
  supersedes: ['concept'],
  contrasts: ['concept', 'module'],
}

export function* findBadEndpoints(specIndex: SpecIndex): Iterable<Problem> {
  for (const { type, source, target, owner, document, at } of listEdges(specIndex)) {
    const subject = document ? owner : source
    const fault = endFault(specIndex, `the target of "${type}"`, target, TARGET_KINDS[type])
    if (fault) yield { ...fault, location: at('target'), subject }
    if (source === target && (type === 'supersedes' || type === 'contrasts')) {
      const detail = `"${type}" must lead to something else, but ${source} names itself`
      yield { location: at('target'), detail, remedy: 'Correct the id, or delete it.', subject }
    }
    if (specIndex.node(source)) continue
    const lost = endFault(specIndex, 'the source of "relates"', source, ['realization', 'module'])
    if (lost) yield { ...lost, location: at('source'), subject }
  }
  for (const { module, peer, at } of listDeclared(specIndex, 'participates')) {
    if (peer === 'external') continue
    const fault = endFault(specIndex, 'a peer other than "external"', peer, ['module'])
    if (fault) yield { ...fault, location: at('peer'), subject: module.id }
  }
}

export function* findBadSources(specIndex: SpecIndex): Iterable<Problem> {
  for (const { source, owner, document, at } of listEdges(specIndex, 'relates')) {
    const namesakes = specIndex.nodesWithId(source)
    const [node] = namesakes
    const isHere = (each: SpecNode) => each.kind === 'realization' && each.document === document
    if (!document || !node || source === owner || namesakes.some(isHere)) continue
    const home = node.kind === 'concept' ? specIndex.specs.glossary : node.document?.metadata
    yield {
      location: at('source'),
      detail: `the source must be ${owner} or a realization that this document defines, but is the ${node.kind} ${source}`,
      remedy: TARGET_KINDS.relates.includes(node.kind)
        ? `Declare the relation in ${home?.path}, or write "source": "${owner}".`
        : `Write "source": "${owner}".`,
      subject: owner,
    }
  }
}

export function* findBadVerbs(specIndex: SpecIndex): Iterable<Problem> {
  const relations = listEdges(specIndex, 'relates')
  for (const { source, target, at } of relations.filter(({ verb }) => isBlank(verb))) {
    yield {
      location: at('verb'),
      detail: `a verb must say how ${source} relates to ${target}, but it is empty`,
      remedy: 'Write one, such as "verb": "issues".',
      subject: source,
    }
  }
  const tripleOf = ({ source, verb = '', target }: Edge) => [source, verb.trim(), target]
  for (const [edge, first] of findRepeats(relations, tripleOf)) {
    const { path, line } = first.at()
    yield {
      location: edge.at(),
      detail: `"${tripleOf(edge).join(' ')}" must be declared once, but ${path}:${line} has it too`,
      remedy: 'Delete one of the two.',
      subject: edge.source,
    }
  }
}

function endFault(specIndex: SpecIndex, end: string, id: string, kinds: Kinds) {
  const namesakes = specIndex.nodesWithId(id)
  const [node] = namesakes
  const fits = ({ kind }: SpecNode) => kinds.includes(kind)
  if (namesakes.some(fits) || lacksGlossary(specIndex, id)) return undefined
  if (!node && specIndex.mayBeUnread(id)) return undefined
  const candidates = () => specIndex.nodes.filter(fits).map((each) => each.id)
  return {
    detail: `${end} must be a ${kinds.join(' or ')}, but "${id}" is ${node ? `a ${node.kind}` : 'not defined'}`,
    remedy: `${specIndex.suggest(id, candidates)}Correct the id, or delete the relation.`,
  }
}
