import { changeTask } from '../lib/coordination/tasks/change.ts'
import { TASK_PARAMETER, taskCommand } from '../lib/coordination/tasks/command.ts'
import { bindMain } from '../lib/coordination/tasks/rebind.ts'
import { readCurrentRecord } from '../lib/coordination/tasks/state.ts'
import { requirePrimary } from '../lib/kernel/primary/lock.ts'

export default taskCommand({
  name: 'task rebind',
  summary: "Set the main agent's session that a task reports to",
  parameters: {
    task: TASK_PARAMETER,
    main: { type: 'string', value: 'NAME', required: true, help: "The session's current name." },
  },
  result: 'task-rebound',

  async run({ task: name, main }, { project }) {
    requirePrimary(project)
    const { task, former } = await changeTask(project, name, 'rebind', (task, at) => {
      const former = task.record.main
      bindMain(task, at, main)
      return { task, former }
    })
    return { output: { record: await readCurrentRecord(project, task), former } }
  },
})
