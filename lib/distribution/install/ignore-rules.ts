import type { Part } from '../../base/parts.ts'

const RULES: Partial<Record<Part, string[]>> = {
  distribution: ['.concorde/framework/'],
  kernel: ['.concorde/locks/'],
  harness: ['.concorde/unbound/'],
  execution: ['.concorde/unbound/', '.concorde/lobby/', '.claude/worktrees/'],
  coordination: [
    '.concorde/tasks/',
    '.concorde/history/',
    '.concorde/workspace.json',
    '.claude/worktrees/',
  ],
}

const HEADING = '# Written by Concorde at run time'

export function ignoreRulesFor(parts: Part[]): string[] {
  return [...new Set(parts.flatMap((part) => RULES[part] ?? []))]
}

/** A .gitignore with those of `rules` appended that it lacks. Every byte that it had stays. */
export function withRules(existing: Buffer, rules: string[]): Buffer {
  const text = existing.toString()
  const lines = text.split('\n').map((line) => line.trim())
  const missing = rules.filter((rule) => !lines.includes(rule))
  if (missing.length === 0) return existing

  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n'
  const closeLastLine = lines.at(-1) === '' ? [] : ['']
  const heading = lines.includes(HEADING) ? [] : [...(text === '' ? [] : ['']), HEADING]
  const added = [...closeLastLine, ...heading, ...missing, ''].join(lineEnd)
  return Buffer.concat([existing, Buffer.from(added)])
}
