import type { Rule } from '../rule.ts'

export const NODE_RULES: Rule[] = []
