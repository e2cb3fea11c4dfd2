import type { Rule } from '../rule.ts'

export const RELATION_RULES: Rule[] = []
