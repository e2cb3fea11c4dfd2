import { error, type Rule, warning } from '../model/rule.ts'
import { findDocumentsOutsideContext, findRedundantInclusions } from './contexts.ts'
import {
  checkRootCount,
  findInclusionsWithoutReason,
  findSelfInclusions,
  findSelfUses,
  findUnknownReliances,
  findUnlistedReliances,
  repeatedTargetsCheck,
} from './dependencies.ts'
import { findBadEndpoints, findBadSources, findBadVerbs } from './endpoints.ts'
import { findBrokenRelationMeanings } from './meanings.ts'
import { wrongTypeCheck } from './nodes.ts'
import {
  findOneSidedParticipations,
  findRepeatedParticipations,
  findStaleParticipations,
} from './participations.ts'

export const RELATION_RULES: Rule[] = [
  error('CHK.relation.type', 'A relation has an unknown type.', wrongTypeCheck('relation.type')),
  error(
    'CHK.relation.endpoints',
    'The source, target or peer of a relation is missing, unknown or of the wrong kind.',
    findBadEndpoints,
  ),
  error(
    'CHK.relation.site',
    '`relations` contains a relation that belongs in the `module` block or the glossary.',
    wrongTypeCheck('relation.site'),
  ),
  error(
    'CHK.relation.meaning',
    "The `meaning` of a Module's relation leads to no text in its own documents.",
    { checkModule: findBrokenRelationMeanings },
  ),
  error('CHK.contains.acyclic', '`contains` relations form a cycle.'),
  error('CHK.contains.single-parent', 'A Module is contained twice.'),
  warning('CHK.contains.root', 'There is not exactly one root Module.', checkRootCount),
  error('CHK.uses.no-self', 'A Module uses itself.', findSelfUses),
  error('CHK.uses.unique', 'A Module uses another twice.', repeatedTargetsCheck('uses')),
  error(
    'CHK.relies-on.owned',
    '`relies_on` lists something that is not a requirement, scenario, contract or concept of the target.',
    findUnknownReliances,
  ),
  error(
    'CHK.relies-on.linked',
    'The `meaning` text links a promise of the target that a given `relies_on` omits.',
    { checkModule: findUnlistedReliances },
  ),
  error(
    'CHK.includes.no-self',
    'A Module includes itself or its own document.',
    findSelfInclusions,
  ),
  error(
    'CHK.includes.unique',
    'A Module includes something twice.',
    repeatedTargetsCheck('includes'),
  ),
  error('CHK.includes.reason', 'An inclusion has no reason.', findInclusionsWithoutReason),
  warning(
    'CHK.includes.redundant',
    'An inclusion adds no document to the Spec context.',
    findRedundantInclusions,
  ),
  error(
    'CHK.relates.source',
    'The source of a `relates` is neither the owning Module nor a realization of that document.',
    findBadSources,
  ),
  error('CHK.relates.verb', 'A `relates` has an empty verb, or is repeated.', findBadVerbs),
  error(
    'CHK.participates.version',
    'A Module participates in an unknown contract, or not in its current version.',
    findStaleParticipations,
  ),
  error(
    'CHK.participates.complementary',
    'A peer that is a Module does not declare the opposite role with this Module as its peer.',
    findOneSidedParticipations,
  ),
  error(
    'CHK.participates.unique',
    'A Module repeats a contract with the same peer and role.',
    findRepeatedParticipations,
  ),
  error(
    'CHK.context.reconciled',
    "The contract of a `participates`, or the realization or Module of a `relates`, is defined outside the Module's Spec context.",
    findDocumentsOutsideContext,
  ),
]
