import type { Rule } from '../rule.ts'

export const GLOSSARY_RULES: Rule[] = []
