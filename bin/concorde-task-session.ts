import { GUIDANCE } from '../lib/cli/guidance.ts'
import { GATE, HOOK } from '../lib/coordination/sessions/settings.ts'
import { planSession, startSession } from '../lib/coordination/sessions/start.ts'
import { TASK_PARAMETER, taskCommand } from '../lib/coordination/tasks/command.ts'
import { requirePrimary } from '../lib/kernel/primary/lock.ts'

export default taskCommand({
  name: 'task session',
  summary: 'Start a background Claude Code session that works on a task',
  parameters: {
    task: TASK_PARAMETER,
    main: {
      type: 'string',
      value: 'NAME',
      required: true,
      help: "The main agent's session, which receives the reports.",
    },
    model: {
      type: 'string',
      value: 'MODEL',
      help: "The model to use; by default Claude Code's own.",
    },
    'permission-mode': {
      type: 'string',
      value: 'MODE',
      choices: ['auto', 'acceptEdits', 'dontAsk', 'manual', 'bypassPermissions'],
      help: "Claude Code's permission mode; auto by default.",
    },
    'dry-run': {
      type: 'switch',
      help: 'Write the settings and print the claude command, but do not run it.',
    },
  },
  result: 'task-session',
  assets: [GUIDANCE],
  programs: [HOOK, GATE],

  async run(input, { project }) {
    requirePrimary(project)
    const request = { ...input, permissionMode: input['permission-mode'] ?? 'auto' }
    if (input['dry-run']) return { output: await planSession(project, request) }
    const session = await startSession(project, request)
    return { output: session, message: `Watch it with: claude attach ${session.id}` }
  },
})
