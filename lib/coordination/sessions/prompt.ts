import { installedParts } from '../../base/parts.ts'
import { composeGuidance } from '../../cli/guidance.ts'
import { quoted } from '../tasks/decision-log.ts'
import type { Task } from '../tasks/record.ts'

/** The prompt is passed as one argument, which Linux limits to 128 KiB. */
const LONGEST_GOAL = 20_000

/** The task's details, followed by the guidance of each part that is installed in its worktree. */
export function buildFirstPrompt(
  { record, decisionLog }: Task,
  main: string,
  primaryBranch: string,
) {
  const { id, goal, worktree } = record
  const facts = Object.entries({
    Task: id,
    Modules: record.modules.join(', '),
    Worktree: worktree,
    Branch: `${record.branch}, from ${record.base_commit}`,
    'Primary branch': primaryBranch,
    'Decision log': decisionLog,
    'Issues that it resolves': record.resolves.join(', '),
    "The main agent's session": main,
  }).flatMap(([label, value]) => (value ? `- ${label}: ${value}` : []))
  const rest = goal.length > LONGEST_GOAL ? '… (the decision log has the whole goal)' : ''
  return [
    `You are the task session of the Concorde task ${id}. Its goal:`,
    quoted(goal.slice(0, LONGEST_GOAL) + rest),
    facts.join('\n'),
    composeGuidance('session', installedParts(worktree)),
  ].join('\n\n')
}
