import { resolve } from 'node:path'
import type { CheckList } from '#schemas/check-report'
import { replaceFile } from '../lib/base/files/files.ts'
import { recordCheckTimes } from '../lib/base/project/check-times.ts'
import { CHECKS_FOLDER } from '../lib/base/project/checks-files.ts'
import { shellCommand } from '../lib/base/text/text.ts'
import { command } from '../lib/cli/command.ts'
import type { Reply } from '../lib/cli/declaration.ts'
import { errorMessages } from '../lib/cli/errors.ts'
import { FINDING_FORMATS, formatFindings } from '../lib/cli/findings/format.ts'
import { asText, table } from '../lib/cli/text/layout.ts'
import { BaseExport } from '../lib/execution/checks/attempt/edits.ts'
import { CHECK_RULE, findingsOf, junitReport, runText } from '../lib/execution/checks/reports.ts'
import { reportNoChecks, runChecks } from '../lib/execution/checks/run/run-checks.ts'
import { withCheckSite } from '../lib/execution/checks/run/site.ts'
import { type Selection, selectChecks } from '../lib/execution/checks/select/selection.ts'
import { useWorktree } from '../lib/kernel/primary/worktree-use.ts'
import { FORWARDER } from '../lib/kernel/sandbox/network.ts'
import { pruneOldestRuns } from '../lib/kernel/traces/prune.ts'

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
    const { project } = context
    const { jobs = 1, format = 'json', junit } = input
    const selection = await selectChecks(project, { ...input, dependents: !input['no-dependents'] })
    if (input.list) return listing(selection, format)

    using _worktree = await useWorktree(project)
    using base =
      input.base && !input['no-base-run'] ? new BaseExport(project.root, input.base) : undefined
    const options = {
      command: 'check',
      copyOf: input['copy-of'] && resolve(input['copy-of']),
      signal: context.signal,
      folder: input['trace-at'] && resolve(input['trace-at']),
    } as const
    const output =
      selection.checks.length === 0
        ? reportNoChecks(selection)
        : await withCheckSite(project, selection, options, (site) =>
            runChecks(selection, site, { jobs, base }),
          )
    if (!input['trace-at']) await pruneOldestRuns(project)
    if (input['record-times']) {
      const passed = output.checks.filter(({ status }) => status === 'passed')
      recordCheckTimes(project.root, selection.defined, passed)
    }
    if (junit) replaceFile(resolve(junit), junitReport(output))
    const report = {
      category: 'check',
      root: project.root,
      rules: [CHECK_RULE],
      findings: findingsOf(output),
    }
    const text = format === 'text' ? runText(output) : formatFindings(format, report)
    if (output.error) {
      return {
        output,
        text,
        ...(format !== 'text' && errorMessages([output.error])),
        exitCode: 1,
      }
    }
    if (output.checks.length > 0) return { output, text }
    const reasons = output.skipped.map(({ check_id, reason }) => `Skipped ${check_id}: ${reason}.`)
    const isNarrowed = input.base !== undefined || input.shard !== undefined
    const why =
      reasons.join(' ') ||
      (isNarrowed
        ? 'None is due.'
        : `Checks are declared in ${CHECKS_FOLDER}/MODULE_ID.json: see concorde schema checks`)
    return { output, text, message: `No check ran. ${why}` }
  },
})

function listing(selection: Selection, format: string): Reply {
  const checks = selection.checks.map(({ id, module, argv, timeout_seconds, when }) => {
    return { check_id: id, module, argv, timeout_seconds, when }
  })
  const matrix = { include: checks.map(({ check_id, module }) => ({ check: check_id, module })) }
  const rows = checks.map(({ check_id, module, argv }) => [check_id, module, shellCommand(argv)])
  const output: CheckList = { checks, skipped: selection.skipped, matrix }
  return { output, text: format === 'text' ? asText(table(rows)) : undefined }
}
