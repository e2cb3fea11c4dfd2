import { openProject } from '../lib/base/recovery/recover-project.ts'
import { command } from '../lib/cli/command.ts'
import {
  contextText,
  listUnendedTasks,
  unreadableText,
} from '../lib/coordination/sessions/main-context.ts'

export default command({
  name: 'task main-hook',
  part: 'coordination',
  summary: "List the unfinished tasks for a main agent's session when it starts",
  parameters: {},
  result: 'task-main-hook',

  async run(_, { folder }) {
    // The main agent's shell may be in a task worktree when this hook runs after a compaction.
    const project = openProject((folder === '.' && process.env.CLAUDE_PROJECT_DIR) || folder)
    const output =
      project.root === project.primary ? await listUnendedTasks(project) : { tasks: [], faults: [] }
    return { output, text: contextText(output.tasks, output.faults) }
  },

  // A failing hook would show the developer an error at every session start.
  refuse: (refusal) => ({ text: unreadableText(refusal.locatedDetail) }),
})
