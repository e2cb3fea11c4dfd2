import type { Rule } from '../rule.ts'

export const BINDING_RULES: Rule[] = []
