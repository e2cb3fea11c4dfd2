import { usageError } from '../lib/base/errors/refusal.ts'
import { summarizeTask } from '../lib/coordination/summary/summarize.ts'
import { summaryMarkdown } from '../lib/coordination/summary/views/markdown.ts'
import { summaryPage } from '../lib/coordination/summary/views/page.ts'
import { taskCommand } from '../lib/coordination/tasks/command.ts'
import { readBinding } from '../lib/kernel/records/binding.ts'

const VIEWS = { markdown: summaryMarkdown, html: summaryPage, json: () => undefined }

export default taskCommand({
  name: 'task summary',
  summary: "Show a task's change with its proof, checks, review and cost, on one page",
  parameters: {
    task: {
      type: 'string',
      position: 'argument',
      help: "The task's name; this worktree's by default.",
    },
    format: {
      type: 'string',
      choices: ['markdown', 'html', 'json'],
      help: 'How to print the summary; by default Markdown on a terminal, and JSON in a pipe.',
    },
  },
  result: 'task-summary',
  remembersAnswers: true,

  async run({ task, format = process.stdout.isTTY ? 'markdown' : 'json' }, { project }) {
    const name = task ?? readBinding(project.root)?.workspace
    if (name === undefined) {
      throw usageError(
        `no task is named, and ${project.root} is not a task worktree`,
        "Give the task's name. To list the tasks: concorde task list --format text",
      )
    }
    const output = await summarizeTask(project, name)
    return { output, text: VIEWS[format](output) }
  },
})
