import type { Rule } from '../rule.ts'

export const DOCUMENT_RULES: Rule[] = []
