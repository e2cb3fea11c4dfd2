import { error, type Rule } from './model/rule.ts'
import { BINDING_RULES } from './rules/bindings.ts'
import { DOCUMENT_RULES } from './rules/documents.ts'
import { EVIDENCE_RULES } from './rules/evidence.ts'
import { GLOSSARY_RULES } from './rules/glossary.ts'
import { IMPORT_RULES } from './rules/import-rules.ts'
import { LINK_RULES } from './rules/links.ts'
import { NODE_RULES } from './rules/nodes.ts'
import { PROMISE_RULES } from './rules/promises.ts'
import { RELATION_RULES } from './rules/relations.ts'
import { STYLE_RULES } from './rules/style.ts'
import { VIEW_RULES } from './rules/views.ts'
import { UPDATE_RULES } from './update-mark.ts'

export const UNREADABLE_PROJECT = error(
  'CONCORDE-SOURCE-008',
  'The configuration, the registry or the Protocol copy cannot be read, so nothing else is checked.',
)

/** Every rule, under the heading that it has in the Protocol's chapter of checks. */
export const RULE_FAMILIES: Record<string, Rule[]> = {
  'Documents and the registry': [UNREADABLE_PROJECT, ...DOCUMENT_RULES],
  Nodes: NODE_RULES,
  'Requirements, scenarios and contracts': PROMISE_RULES,
  'The glossary': GLOSSARY_RULES,
  Relations: RELATION_RULES,
  'Rules on imports': IMPORT_RULES,
  'Bound files and external material': BINDING_RULES,
  'Links and terms': LINK_RULES,
  Diagrams: VIEW_RULES,
  'Tests and checks': EVIDENCE_RULES,
  Style: STYLE_RULES,
  Updates: UPDATE_RULES,
}

export const RULES = Object.values(RULE_FAMILIES).flat()
