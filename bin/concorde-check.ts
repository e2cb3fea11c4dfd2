import type { CheckList } from '#schemas/check-report'
import { shellCommand } from '../lib/base/text/text.ts'
import { command } from '../lib/cli/command.ts'
import type { Reply } from '../lib/cli/declaration.ts'
import { FINDING_FORMATS } from '../lib/cli/findings/format.ts'
import { asText, table } from '../lib/cli/text/layout.ts'
import { type Selection, selectChecks } from '../lib/execution/checks/select/selection.ts'
import { FORWARDER } from '../lib/kernel/sandbox/network.ts'

export default command({
  name: 'check',
  part: 'execution',
  summary: "Run the project's checks where they cannot change it",
  parameters: {
    modules: {
      type: 'ids',
      value: 'ID',
      help: 'Only the checks that a change to these Modules can affect.',
    },
    base: {
      type: 'string',
      value: 'REV',
      help: 'Only those that the change since the merge base with REV can affect; adds to --modules.',
    },
    only: { type: 'ids', value: 'CHECK', help: 'Of those, only the checks with these ids.' },
    shard: {
      type: 'string',
      value: 'I/N',
      help: 'Of those, only the Ith of N parts that take equally long.',
    },
    'no-dependents': {
      type: 'switch',
      help: 'With --modules or --base: leave out the Modules that are only affected.',
    },
    'no-base-run': {
      type: 'switch',
      help: 'With --base: do not run a failed check on the base too.',
    },
    readiness: { type: 'switch', help: 'Also run the checks marked "when": "readiness".' },
    reuse: {
      type: 'switch',
      help: 'Do not run a check again that has already passed on the same content.',
    },
    jobs: {
      type: 'number',
      value: 'N',
      minimum: 1,
      whole: true,
      help: 'Run N checks side by side; 1 by default.',
    },
    list: { type: 'switch', help: 'Print what would run, and run nothing.' },
    'record-times': {
      type: 'switch',
      help: 'Save how long each passing check took, for --shard.',
    },
    junit: { type: 'string', value: 'FILE', help: 'Also write a JUnit report.' },
    format: { type: 'string', choices: FINDING_FORMATS, help: 'How to print the outcome.' },
    'copy-of': {
      type: 'string',
      value: 'DIR',
      help: "This worktree's ignored files were copied from the worktree DIR, whose path they may name.",
    },
    'trace-at': {
      type: 'string',
      value: 'DIR',
      help: 'Keep the logs in DIR, not in .concorde/unbound/.',
    },
  },
  programs: [FORWARDER],
  result: 'check-report',
  resultWith: { list: 'CheckList' },
  remembersAnswers: true,

  async run(input, context) {
    const dependents = !input['no-dependents']
    const selection = await selectChecks(context.project, { ...input, dependents })
    if (input.list) return listing(selection, input.format)
    // CI asks for the list in every job, and that needs none of the sandbox's code.
    const { runSelected } = await import('../lib/execution/checks/run/run-selected.ts')
    return runSelected(selection, input, context)
  },
})

function listing(selection: Selection, format?: string): Reply {
  const checks = selection.checks.map(({ id, module, argv, timeout_seconds, when }) => {
    return { check_id: id, module, argv, timeout_seconds, when }
  })
  const matrix = { include: checks.map(({ check_id, module }) => ({ check: check_id, module })) }
  const rows = checks.map(({ check_id, module, argv }) => [check_id, module, shellCommand(argv)])
  const output: CheckList = { checks, skipped: selection.skipped, matrix }
  return { output, text: format === 'text' ? asText(table(rows)) : undefined }
}
