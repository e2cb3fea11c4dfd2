/** The rules on the ends of `relates`, of the glossary's relations, and of `participates`. */

import type { SpecNode } from '../../nodes.ts'
import type { Problem } from '../model/rule.ts'
import type { Inspection } from '../model/spec-index.ts'
import { declared, type Edge, edges, isBlank, repeats } from './declared.ts'
import { lacksGlossary } from './glossary.ts'

type Kinds = SpecNode['kind'][]

const TARGET_KINDS: Record<Edge['type'], Kinds> = {
  relates: ['concept', 'realization', 'module'],
  narrows: ['concept'],
  supersedes: ['concept'],
  contrasts: ['concept', 'module'],
}

export function* badEndpoints(inspection: Inspection): Iterable<Problem> {
  for (const { type, source, target, owner, document, at } of edges(inspection)) {
    const subject = document ? owner : source
    const fault = endFault(inspection, `the target of "${type}"`, target, TARGET_KINDS[type])
    if (fault) yield { ...fault, location: at('target'), subject }
    if (source === target && (type === 'supersedes' || type === 'contrasts')) {
      const detail = `"${type}" must lead to something else, but ${source} names itself`
      yield { location: at('target'), detail, remedy: 'Correct the id, or delete it.', subject }
    }
    if (inspection.node(source)) continue
    const lost = endFault(inspection, 'the source of "relates"', source, ['realization', 'module'])
    if (lost) yield { ...lost, location: at('source'), subject }
  }
  for (const { module, peer, at } of declared(inspection, 'participates')) {
    if (peer === 'external') continue
    const fault = endFault(inspection, 'a peer other than "external"', peer, ['module'])
    if (fault) yield { ...fault, location: at('peer'), subject: module.id }
  }
}

export function* badSources(inspection: Inspection): Iterable<Problem> {
  for (const { source, owner, document, at } of edges(inspection, 'relates')) {
    const namesakes = inspection.nodesWithId(source)
    const [node] = namesakes
    const isHere = (each: SpecNode) => each.kind === 'realization' && each.document === document
    if (!document || !node || source === owner || namesakes.some(isHere)) continue
    const home = node.kind === 'concept' ? inspection.specs.glossary : node.document?.metadata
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

export function* badVerbs(inspection: Inspection): Iterable<Problem> {
  const relations = edges(inspection, 'relates')
  for (const { source, target, at } of relations.filter(({ verb }) => isBlank(verb))) {
    yield {
      location: at('verb'),
      detail: `a verb must say how ${source} relates to ${target}, but it is empty`,
      remedy: 'Write one, such as "verb": "issues".',
      subject: source,
    }
  }
  const tripleOf = ({ source, verb = '', target }: Edge) => [source, verb.trim(), target]
  for (const [edge, first] of repeats(relations, tripleOf)) {
    const { path, line } = first.at()
    yield {
      location: edge.at(),
      detail: `"${tripleOf(edge).join(' ')}" must be declared once, but ${path}:${line} has it too`,
      remedy: 'Delete one of the two.',
      subject: edge.source,
    }
  }
}

function endFault(inspection: Inspection, end: string, id: string, kinds: Kinds) {
  const namesakes = inspection.nodesWithId(id)
  const [node] = namesakes
  const fits = ({ kind }: SpecNode) => kinds.includes(kind)
  if (namesakes.some(fits) || lacksGlossary(inspection, id)) return undefined
  if (!node && inspection.mayBeUnread(id)) return undefined
  const candidates = () => inspection.nodes.filter(fits).map((each) => each.id)
  return {
    detail: `${end} must be a ${kinds.join(' or ')}, but "${id}" is ${node ? `a ${node.kind}` : 'not defined'}`,
    remedy: `${inspection.suggest(id, candidates)}Correct the id, or delete the relation.`,
  }
}
