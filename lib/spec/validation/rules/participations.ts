import { CONTRACT_FENCE } from '../../reading/promises.ts'
import type { Problem } from '../model/rule.ts'
import type { SpecIndex } from '../model/spec-index.ts'
import { type Declared, findRepeats, listDeclared } from './declared.ts'

const OTHER_ROLE = { provided: 'required', required: 'provided' } as const

export function* findStaleParticipations(specIndex: SpecIndex): Iterable<Problem> {
  const contracts = () => specIndex.nodesOfKind('contract').map(({ id }) => id)
  for (const { module, contract, version, at } of listDeclared(specIndex, 'participates')) {
    const node = specIndex.node(contract)
    if (!node && specIndex.mayBeUnread(contract)) continue
    if (node?.kind !== 'contract') {
      if (specIndex.cached(inBrokenFences).has(contract)) continue
      yield {
        location: at('contract'),
        detail: `"contract" must name a contract, but "${contract}" is ${node ? `a ${node.kind}` : 'not defined'}`,
        remedy: `${specIndex.suggest(contract, contracts)}Write the id that its concorde-contract fence gives.`,
        subject: module.id,
      }
      continue
    }
    const current = node.version
    if (current === version || current === undefined) continue
    yield {
      location: at('version'),
      detail: `${contract} is at version ${current}, but ${module.id} declares version ${version}`,
      remedy: `Check the Module against ${node.document?.path}, then write "version": ${current}.`,
      subject: module.id,
    }
  }
}

export function* findOneSidedParticipations(specIndex: SpecIndex): Iterable<Problem> {
  const { modules } = specIndex.specs
  const all = listDeclared(specIndex, 'participates')
  const sides = new Set(all.map((each) => sideOf(each).join('\0')))
  // A side with a mistyped contract or peer has its finding, and may be the missing answer.
  const withMistypedSide = new Set(
    all
      .filter(
        ({ contract, peer }) =>
          specIndex.node(contract)?.kind !== 'contract' ||
          (peer !== 'external' && !specIndex.registered.has(peer)),
      )
      .map(({ module }) => module.id),
  )
  for (const { module, contract, version, role, peer, at } of all) {
    const other = modules.get(peer)
    if (!other || withMistypedSide.has(peer) || specIndex.node(contract)?.kind !== 'contract')
      continue
    if (sides.has([peer, contract, module.id, OTHER_ROLE[role]].join('\0'))) continue
    const answer = {
      contract,
      version,
      role: OTHER_ROLE[role],
      peer: module.id,
      meaning: '#anchor',
    }
    yield {
      location: at('peer'),
      detail: `${peer} must declare ${contract} as "${answer.role}" with the peer ${module.id}, but does not`,
      remedy: `Add to "participates" in ${other.entry.metadata.path}: ${JSON.stringify(answer)}`,
      subject: module.id,
    }
  }
}

export function* findRepeatedParticipations(specIndex: SpecIndex): Iterable<Problem> {
  for (const [again, first] of findRepeats(listDeclared(specIndex, 'participates'), sideOf)) {
    yield {
      location: again.at(),
      detail: `${again.contract} must be declared once for a peer and a role, but line ${first.at().line} has the same`,
      remedy: 'Delete one of the two.',
      subject: again.module.id,
    }
  }
}

function sideOf({ module, contract, peer, role }: Declared<'participates'>): string[] {
  return [module.id, contract, peer, role]
}

/** The ids in contract fences whose JSON cannot be read. Such a fence has a finding of its own. */
function inBrokenFences({ readings }: SpecIndex): Set<string> {
  const broken = [...readings.values()].flatMap(({ markdown, promises }) => {
    const parsed = new Set(promises.map(({ block }) => block))
    return markdown.blocks.filter((block) => block.info === CONTRACT_FENCE && !parsed.has(block))
  })
  return new Set(broken.flatMap(({ content }) => content.match(/[\w.-]+/g) ?? []))
}
