import type { ProjectStatus } from '#schemas/status'
import { command } from '../lib/cli/command.ts'
import { TERMINAL_FORMAT_PARAMETER, wantsText } from '../lib/cli/text/layout.ts'
import { withActivity } from '../lib/distribution/status/activity.ts'
import { chooseNextStep } from '../lib/distribution/status/next-step.ts'
import {
  listActiveRuns,
  listWorkInTemporaryFolders,
  readKeptWork,
  readUnboundRuns,
} from '../lib/distribution/status/runs.ts'
import { openScope } from '../lib/distribution/status/scope.ts'
import { readFocusStatus, readSpecStatus } from '../lib/distribution/status/specs.ts'
import { readTasks, toTaskStatus } from '../lib/distribution/status/tasks.ts'
import { formatStatus } from '../lib/distribution/status/text.ts'

export default command({
  name: 'status',
  part: 'distribution',
  summary: 'Show the open tasks, what each waits for, and the next command to run',
  parameters: {
    format: TERMINAL_FORMAT_PARAMETER,
  },
  result: 'status',
  remembersAnswers: true,

  async run({ format }, { project }) {
    const scope = openScope(project)
    const [tasks, unboundRuns, kept, specs] = await Promise.all([
      readTasks(scope),
      readUnboundRuns(scope),
      readKeptWork(scope),
      readSpecStatus(scope),
    ])
    const runs = [...tasks.flatMap((task) => task.runs), ...unboundRuns]
    const next = await chooseNextStep(scope, tasks, specs)
    const output: ProjectStatus = {
      project: project.root,
      set_up: scope.isSetUp,
      current_task: tasks.find(({ isCurrent }) => isCurrent)?.record.id ?? null,
      focus: readFocusStatus(scope),
      tasks: tasks.map(toTaskStatus),
      running: withActivity(project, listActiveRuns(runs)),
      kept: [...listWorkInTemporaryFolders(runs), ...kept],
      specs,
      problems: scope.problems,
      next,
    }
    return { output, text: wantsText(format) ? formatStatus(output) : undefined }
  },
})
