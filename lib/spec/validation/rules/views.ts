import type { Rule } from '../rule.ts'

export const VIEW_RULES: Rule[] = []
