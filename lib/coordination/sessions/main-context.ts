/** The summary of tasks that a main agent receives when its session starts. */
import type { UnendedTask } from '#schemas/task-main-hook'
import type { Project } from '../../base/project/project.ts'
import { count, listed } from '../../base/text/text.ts'
import { asText, oneLine } from '../../cli/text/layout.ts'
import { listTasks } from '../tasks/list.ts'
import { excerpt } from '../tasks/text.ts'

const UNENDED = ['open', 'active', 'delivered', 'merging'] as const

/** Claude Code shows the model no more than 10,000 characters of a hook's text. */
const LONGEST_TEXT = 9500
const LONGEST_REPORT = 200

const ADVICE = [
  'A session gets a new name when it restarts or resumes, and a message to the former name reaches nobody.',
  'Before anything else, call ListAgents and compare your own name with those below. For each task of yours that names a former one:',
  '1. Run `concorde task rebind TASK --main NAME` with your present name. That wakes its task session.',
  '2. Read its unanswered reports with `concorde task show TASK`, record your answer with `concorde task answer TASK --report N --text TEXT`, and send it.',
  "A task that names another live session is that session's: leave it alone.",
]

export async function listUnendedTasks(project: Project) {
  const { records, faults } = await listTasks(project, { state: [...UNENDED] })
  const session = process.env.CLAUDE_CODE_SESSION_ID
  const tasks = records.map(
    ({ id, state, main, main_session, reports }): UnendedTask => ({
      id,
      state,
      main,
      is_own: Boolean(session) && main_session === session,
      unanswered: reports.filter(({ answer }) => !answer),
    }),
  )
  return { tasks, faults }
}

export function contextText(tasks: UnendedTask[], faults: string[]): string {
  const unreadable = faults.length > 0 ? unreadableText(listed(faults, 3)) : ''
  if (tasks.length === 0) return unreadable
  const opening = [`Concorde has ${count(tasks.length, 'task')} not ended.`, ...ADVICE, '']
  const whole = asText([...opening, ...tasks.flatMap(taskWithReportLines)]) + unreadable
  // If the text is too long, drop the report excerpts so that every task is still listed.
  return whole.length <= LONGEST_TEXT
    ? whole
    : asText([...opening, ...tasks.map(taskLine)]) + unreadable
}

export function unreadableText(reason: string): string {
  return `Concorde cannot read all of its tasks: ${oneLine(reason)}. See: concorde task list\n`
}

function taskWithReportLines(task: UnendedTask): string[] {
  const reports = task.unanswered.map(
    ({ number, text }) => `  report ${number}: ${excerpt(text, LONGEST_REPORT)}`,
  )
  return [taskLine(task), ...reports]
}

function taskLine({ id, state, main, is_own, unanswered }: UnendedTask): string {
  const named = main === null ? 'names no session' : `names ${JSON.stringify(main)}`
  const own = is_own ? ', which was this conversation' : ''
  return `- ${id} (${state}) ${named}${own}; ${count(unanswered.length, 'unanswered report')}`
}
