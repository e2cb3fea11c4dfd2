import type { Rule } from '../rule.ts'

export const EVIDENCE_RULES: Rule[] = []
