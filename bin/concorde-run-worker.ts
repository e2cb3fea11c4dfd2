import { usageError } from '../lib/base/errors/refusal.ts'
import { command } from '../lib/cli/command.ts'
import { errorMessages } from '../lib/cli/errors.ts'
import { describeReplaced } from '../lib/harness/apply/replaced.ts'
import { BACKENDS } from '../lib/harness/backends/backends.ts'
import { GRANT_PARAMETERS } from '../lib/harness/grant-source.ts'
import { OPERATIONS } from '../lib/harness/models/settings.ts'
import { readRequest } from '../lib/harness/worker/request.ts'
import { prepareWorker, runRecordedRound } from '../lib/harness/worker/run.ts'
import { describeWorker } from '../lib/harness/worker/setup.ts'
import { useWorktree } from '../lib/kernel/primary/worktree-use.ts'

export default command({
  name: 'run-worker',
  part: 'harness',
  summary: 'Run one audited round of one AI worker inside a grant',
  parameters: {
    grant: GRANT_PARAMETERS.grant,
    brief: {
      type: 'string',
      value: 'FILE',
      required: true,
      help: "A file with the worker's instructions for this round; - for standard input.",
    },
    schema: {
      type: 'string',
      value: 'FILE',
      help: 'A JSON Schema for the "output" of its result.',
    },
    operation: {
      type: 'string',
      value: 'NAME',
      choices: [...OPERATIONS.keys()],
      help: "Choose the model by this Operation's entries in workers.json.",
    },
    worker: {
      type: 'string',
      value: 'ID',
      completes: 'nothing',
      help: "Which of the Operation's workers this is.",
    },
    resume: {
      type: 'string',
      value: 'WORKER_RUN',
      help: 'Continue this worker run, by default with the same grant, schema and worker.',
    },
    'continue-from': {
      type: 'string',
      value: 'DIR',
      help: 'Like --resume for the worker run in the folder DIR, but as a new worker run with fresh limits.',
    },
    'keep-work': {
      type: 'switch',
      help: 'When resuming: if the last round was not applied, start from those of its changes that were within the grant.',
    },
    budget: {
      type: 'number',
      value: 'USD',
      minimum: 0.0001,
      help: 'The most that this round may spend. limits.max_budget_usd still applies.',
    },
    base: {
      type: 'string',
      value: 'REV',
      help: 'Give the worker the diff since REV and the recent log, as files in /run/history/.',
    },
    'trace-at': {
      type: 'string',
      value: 'DIR',
      help: "Keep the worker run's folder in DIR, not in .concorde/unbound/.",
    },
    'dry-run': {
      type: 'switch',
      help: "Print the worker's model, limits and result schema, and launch nothing.",
    },
  },
  result: 'worker-reply',
  resultWith: { 'dry-run': 'WorkerPlan' },
  programs: Object.values(BACKENDS).flatMap(({ toolGuard }) => toolGuard ?? []),

  async run(input, context) {
    const { resume, 'continue-from': from } = input
    if (input['keep-work'] && !resume && !from) {
      throw usageError('--keep-work needs an earlier round', 'Add --resume WORKER_RUN.')
    }
    if (resume && from) {
      throw usageError('--resume and --continue-from do not go together', 'Leave out one of them.')
    }
    const request = await readRequest(context, input)
    using _worktree = await useWorktree(context.project)
    const prepared = await prepareWorker(context.project, request)
    if (input['dry-run']) return { output: describeWorker(prepared.worker) }

    const output = await runRecordedRound(context, request, prepared)
    const replaced = output.audit?.replaced
    const { message: errorText, shortMessage } = errorMessages(
      [output.error],
      undefined,
      replaced && [replaced.folder],
    )
    // A round that failed may still have been applied, so both are told.
    const message = [errorText, replaced && describeReplaced(replaced)].filter(Boolean).join('\n')
    return { output, message, shortMessage, exitCode: output.error ? 1 : 0 }
  },
})
