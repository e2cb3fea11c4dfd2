import reportSchema from '../../../schemas/issue-report.json'
import requestSchema from '../../../schemas/workflow-request.json'
import type { Refusal } from '../../base/errors/refusal.ts'
import { Scratch } from '../../base/files/scratch.ts'
import { CalleeRefusal } from '../../cli/call.ts'
import type { Service } from '../../cli/mcp/serve.ts'
import type { Call, Tool } from '../../cli/mcp/tool.ts'
import { readBinding } from '../../kernel/records/binding.ts'
import { CHANNEL_CAPABILITY, hasChannel } from './channel.ts'
import { mergeTool } from './merge.ts'
import { LOCKS, RUN_RESULT, unboundWorktree, WORKFLOW_REPORT } from './records.ts'
import { changing, filesIn, invalidInput, NO_WAIT, reading } from './relay.ts'
import { waitTool } from './waits.ts'

/** Clients give up on a call after about two minutes. */
const LONGEST_STEP_WAIT = 100

const SERVER_CODES: Record<string, string> = {
  invalid_command: 'invalid_input',
  usage: 'invalid_input',
  not_a_repository: 'no_project',
}

const ERROR_SOURCES = ['runs=run', 'error_files=error-file']
const withErrorFiles = (call: Call) => ({ 'error-file': filesIn(call, 'error-file') })

export function projectService(name: string): Service {
  const channel = hasChannel(name)
  return {
    name,
    instructions:
      "These tools are Concorde's commands for the project's tasks, runs and Issues. None waits for a lock: " +
      'a refusal names its holder, and register_wait tells you when it is free. ' +
      'A channel event from this server says that a wait or a merge of yours has ended.',
    experimental: CHANNEL_CAPABILITY,
    failure,
    tools: {
      task_list: reading('task list', 'state', 'main'),
      task_show: reading('task show', 'task'),
      task_open: changing(
        'task open',
        ['task', 'goal', 'modules', 'base', 'resolves'],
        () => NO_WAIT,
      ),
      task_resolve: changing('task resolve', ['task', 'issues']),
      task_log: changing('task log', ['task', 'text']),
      task_report: changing('task report', ['task', 'text', 'escalations=escalation']),
      task_answer: changing('task answer', ['task', 'reports=report', 'text']),
      task_rebind: changing('task rebind', ['task', 'main']),
      task_escalate: changing(
        'task escalate',
        [
          ...['task', 'code', 'detail', 'reason', 'explanation', 'by', ...ERROR_SOURCES],
          ...['escalations=escalation', 'attempts=attempt', 'options=option', 'recommendation'],
        ],
        withErrorFiles,
      ),
      task_merge: mergeTool(channel),
      task_close: TASK_CLOSE,
      trace_show: { ...reading('trace show', 'node', 'depth'), required: ['node'] },
      run_result: RUN_RESULT,
      locks: LOCKS,
      register_wait: waitTool(channel),
      workflow_step: WORKFLOW_STEP,
      workflow_report: WORKFLOW_REPORT,
      issue_list: reading('issues list', 'status', 'module', 'tier', 'severity', 'sort'),
      issue_show: reading('issues show', 'issue'),
      issue_check: reading('issues check'),
      issue_report: ISSUE_REPORT,
      issue_close: changing(
        'issues close',
        ['issue', 'reason', 'note', 'evidence', 'duplicate_of=duplicate-of'],
        () => NO_WAIT,
      ),
      issue_reopen: changing('issues reopen', ['issue', 'note', 'evidence'], () => NO_WAIT),
    },
  }
}

const OUTCOMES = ['completed', 'failed']

const TASK_CLOSE: Tool = {
  ...changing(
    'task close',
    ['task', 'note', 'reason', ...ERROR_SOURCES, 'no_error=no-error', 'force'],
    (call) => {
      const outcome = String(call.values.outcome)
      if (OUTCOMES.includes(outcome)) {
        return { [outcome]: true, ...withErrorFiles(call), ...NO_WAIT }
      }
      throw invalidInput(`a task cannot be closed as "${outcome}"`, 'Give completed or failed.')
    },
  ),
  description:
    'End a task without merging it: completed with a note, or failed with a reason and its runs or no_error.',
  own: { outcome: { type: 'string', enum: OUTCOMES } },
  required: ['outcome'],
}

const WORKFLOW_STEP: Tool = {
  ...changing('workflow step', [], ({ root, values: { request, wait = LONGEST_STEP_WAIT } }) => {
    if (!readBinding(root)) throw unboundWorktree(root)
    return { json: JSON.stringify(request), wait: Math.min(Number(wait), LONGEST_STEP_WAIT) }
  }),
  own: {
    request: embedded(requestSchema),
    wait: { type: 'number', minimum: 0, maximum: LONGEST_STEP_WAIT, description: 'In seconds.' },
  },
  required: ['request'],
}

const ISSUE_REPORT: Tool = {
  ...changing('issues report', ['check']),
  own: {
    report: embedded({
      ...reportSchema,
      properties: {
        ...reportSchema.properties,
        tier: reportSchema.definitions.Tier,
        severity: reportSchema.definitions.Severity,
        error_chain: { type: 'object', description: 'The error of a run, unedited.' },
      },
    }),
    file: { type: 'string', description: 'A file with the report, in place of "report".' },
  },
  async answer(call) {
    const { report } = call.values
    const [file] = filesIn(call, 'file')
    if ((report === undefined) === (file === undefined)) {
      throw invalidInput('one report is needed', 'Give either "report" or "file".')
    }
    using scratch = new Scratch()
    const path = file ?? scratch.file('report.json', JSON.stringify(report))
    return await call.invoke({ file: path, ...NO_WAIT })
  },
}

/** A file's schema as that of one argument. */
function embedded({ $schema, definitions, title, ...schema }: Record<string, unknown>): object {
  return schema
}

function failure(refusal: Refusal) {
  const reporter = { level: 'command', actor: 'concorde project-mcp' } as const
  const link = refusal instanceof CalleeRefusal ? refusal.link : refusal.toLink(reporter)
  return { error: { ...link, code: SERVER_CODES[link.code] ?? link.code } }
}
