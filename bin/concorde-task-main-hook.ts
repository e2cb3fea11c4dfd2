import { requireProject } from '../lib/base/project/project.ts'
import { command } from '../lib/cli/command.ts'
import {
  contextText,
  listUnendedTasks,
  unreadableText,
} from '../lib/coordination/sessions/main-context.ts'

export default command({
  name: 'task main-hook',
  part: 'coordination',
  summary: "Tell a main agent's session, as it starts, of the tasks that have not ended",
  parameters: {},
  result: 'task-main-hook',

  async run(_, { folder }) {
    // A main agent's shell may be in a task's worktree just when its session is compacted.
    const project = requireProject((folder === '.' && process.env.CLAUDE_PROJECT_DIR) || folder)
    const output =
      project.root === project.primary ? await listUnendedTasks(project) : { tasks: [], faults: [] }
    return { output, text: contextText(output.tasks, output.faults) }
  },

  // A hook that fails would greet the developer with an error at every start.
  refuse: (refusal) => ({ text: unreadableText(refusal.locatedDetail) }),
})
