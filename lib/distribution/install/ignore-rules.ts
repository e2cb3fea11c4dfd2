import { parentOf } from '../../base/files/paths.ts'
import { lineEndOf } from '../../base/json/edit.ts'
import type { Part } from '../../base/parts.ts'
import { CLAUDE_LOCAL_SETTINGS } from '../../base/programs/agent-hooks.ts'
import { FRAMEWORK, LAUNCHER, UPDATE_MARK } from '../../base/project/file-names.ts'
import { appendBlock, joinAroundRemovedBlock, type UserFileEdit } from './user-files.ts'

/** The folders of records, which outlive an installation. */
export const RECORD_RULES = ['unbound', 'lobby', 'tasks', 'history', 'runs'].map(
  (name) => `.concorde/${name}/`,
)

/** Many projects ignore every folder named "bin". A task's worktree would then have no launcher. */
export const LAUNCHER_EXCEPTION = `!${parentOf(LAUNCHER)}`

export const DEFECT_REPORTS_RULE = '.concorde/runs/'

const RULES: Partial<Record<Part, string[]>> = {
  distribution: [`${FRAMEWORK}/`],
  spec: [UPDATE_MARK],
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
const EVERY_RULE = new Set([
  ...Object.values(RULES).flat(),
  LAUNCHER_EXCEPTION,
  DEFECT_REPORTS_RULE,
  CLAUDE_LOCAL_SETTINGS,
])

/** The rules that `parts` need, and `others`, below a heading. One that the user has is not repeated. */
export function createGitignoreEdit(parts: Part[], others: string[] = []): UserFileEdit {
  const rules = new Set([...parts.flatMap((part) => RULES[part] ?? []), ...others])
  return {
    path: '.gitignore',
    encoding: 'latin1',
    add(text) {
      const present = new Set(text.split('\n').map((line) => line.trim()))
      const lineEnd = lineEndOf(text)
      const missing = [...rules].filter((rule) => !present.has(rule))
      if (missing.length === 0) return text
      const added = missing.map((rule) => rule + lineEnd).join('')
      const { before, ours, after } = splitAroundOurRules(text)
      if (ours === '') return appendBlock(text, HEADING + lineEnd + added, lineEnd)
      const closed = ours.endsWith('\n') ? ours : ours + lineEnd
      // Of two rules the later wins, and one of the user's further down may ignore the launcher.
      const isException = missing.includes(LAUNCHER_EXCEPTION) && after !== ''
      if (isException)
        return appendBlock(joinAroundRemovedBlock(before, after), closed + added, lineEnd)
      return before + closed + added + after
    },
    remove(text) {
      const { before, ours, after } = splitAroundOurRules(text)
      return ours === '' ? text : joinAroundRemovedBlock(before, after)
    },
  }
}

/** `ours` is the heading and the Concorde rules that directly follow it. */
function splitAroundOurRules(text: string) {
  const lines = text.split(/(?<=\n)/)
  const start = lines.findIndex((line) => line.trim() === HEADING)
  if (start < 0) return { before: text, ours: '', after: '' }
  const foreign = lines.findIndex((line, index) => index > start && !EVERY_RULE.has(line.trim()))
  const end = foreign < 0 ? lines.length : foreign
  const span = (from: number, to?: number) => lines.slice(from, to).join('')
  return { before: span(0, start), ours: span(start, end), after: span(end) }
}
