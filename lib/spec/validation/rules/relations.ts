import { error, type Rule, warning } from '../model/rule.ts'
import { redundantInclusions, unreconciledContexts } from './contexts.ts'
import {
  foreignReliances,
  inclusionsWithoutReason,
  repeatedTargets,
  selfInclusions,
  selfUses,
  unlistedReliances,
  wrongRootCount,
} from './dependencies.ts'
import { badEndpoints, badSources, badVerbs } from './endpoints.ts'
import { lostRelationMeanings } from './meanings.ts'
import { recordsBreaking } from './nodes.ts'
import { repeatedParticipations, staleParticipations, unansweredPeers } from './participations.ts'

export const RELATION_RULES: Rule[] = [
  error('CHK.relation.type', 'A relation has an unknown type.', recordsBreaking('relation.type')),
  error(
    'CHK.relation.endpoints',
    'An end of a relation is missing, unknown or of the wrong kind.',
    badEndpoints,
  ),
  error(
    'CHK.relation.site',
    '`relations` holds a relation that belongs in the `module` block or the glossary.',
    recordsBreaking('relation.site'),
  ),
  error(
    'CHK.relation.meaning',
    "The `meaning` of a Module's relation leads to no text in its own documents.",
    lostRelationMeanings,
  ),
  error('CHK.contains.acyclic', '`contains` runs in a circle.'),
  error('CHK.contains.single-parent', 'A Module is contained twice.'),
  warning('CHK.contains.root', 'There is not exactly one root Module.', wrongRootCount),
  error('CHK.uses.no-self', 'A Module uses itself.', selfUses),
  error('CHK.uses.unique', 'A Module uses another twice.', repeatedTargets('uses')),
  error(
    'CHK.relies-on.owned',
    '`relies_on` lists what is no requirement, scenario, contract or concept of the target.',
    foreignReliances,
  ),
  error(
    'CHK.relies-on.linked',
    'The `meaning` text links a promise of the target that a given `relies_on` omits.',
    unlistedReliances,
  ),
  error('CHK.includes.no-self', 'A Module includes itself or its own document.', selfInclusions),
  error('CHK.includes.unique', 'A Module includes something twice.', repeatedTargets('includes')),
  error('CHK.includes.reason', 'An inclusion has no reason.', inclusionsWithoutReason),
  warning(
    'CHK.includes.redundant',
    'An inclusion adds no document to the Spec context.',
    redundantInclusions,
  ),
  error(
    'CHK.relates.source',
    'The source of a `relates` is neither the owning Module nor a realization of that document.',
    badSources,
  ),
  error('CHK.relates.verb', 'A `relates` has an empty verb, or is repeated.', badVerbs),
  error(
    'CHK.participates.version',
    'A Module participates in an unknown contract, or not in its current version.',
    staleParticipations,
  ),
  error(
    'CHK.participates.complementary',
    'A peer that is a Module does not declare the other role back.',
    unansweredPeers,
  ),
  error(
    'CHK.participates.unique',
    'A Module repeats a contract with the same peer and role.',
    repeatedParticipations,
  ),
  error(
    'CHK.context.reconciled',
    "The contract of a `participates`, or the realization or Module of a `relates`, is defined outside the Module's Spec context.",
    unreconciledContexts,
  ),
]
