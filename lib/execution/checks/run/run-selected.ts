/** Runs the checks that `concorde check` has selected, and reports on them as its flags ask. */
import { resolve } from 'node:path'
import { replaceFile } from '../../../base/files/files.ts'
import { recordCheckTimes } from '../../../base/project/check-times.ts'
import { CHECKS_FOLDER } from '../../../base/project/checks-files.ts'
import type { Context } from '../../../cli/context.ts'
import type { Reply } from '../../../cli/declaration.ts'
import { errorMessages } from '../../../cli/errors.ts'
import { type FINDING_FORMATS, formatFindings } from '../../../cli/findings/format.ts'
import { useWorktree } from '../../../kernel/primary/worktree-use.ts'
import { pruneOldestRuns } from '../../../kernel/traces/prune.ts'
import { BaseExport } from '../attempt/edits.ts'
import { CHECK_RULE, findingsOf, junitReport, runText } from '../reports.ts'
import type { Selection } from '../select/selection.ts'
import { reportNoChecks, runChecks } from './run-checks.ts'
import { withCheckSite } from './site.ts'

interface Flags {
  base?: string
  shard?: string
  jobs?: number
  junit?: string
  format?: (typeof FINDING_FORMATS)[number]
  reuse: boolean
  'no-base-run': boolean
  'record-times': boolean
  'copy-of'?: string
  'trace-at'?: string
}

export async function runSelected(
  selection: Selection,
  input: Flags,
  context: Context,
): Promise<Reply> {
  const { project } = context
  const { jobs = 1, format = 'json', junit } = input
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
          runChecks(selection, site, { jobs, base, reuse: input.reuse }),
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
}
