import { readKnownModules } from '../lib/base/project/known-modules.ts'
import { fileReport, findIssueForReport } from '../lib/issues/add-report.ts'
import { issuesCommand } from '../lib/issues/command.ts'
import {
  chooseTask,
  createProvenance,
  persistProvenance,
  readProvenance,
} from '../lib/issues/provenance.ts'
import { readReport } from '../lib/issues/report-file.ts'
import { lockPrimary, WAIT_PARAMETER } from '../lib/kernel/primary/lock.ts'

export default issuesCommand({
  name: 'issues report',
  summary: 'Record a problem as an Issue on the primary branch, or add to one',
  parameters: {
    file: {
      type: 'string',
      value: 'FILE',
      required: true,
      help: 'The report, as JSON; - is standard input.',
    },
    task: {
      type: 'string',
      value: 'TASK',
      help: "The task in which the problem was found; by default this worktree's.",
    },
    provenance: {
      type: 'string',
      value: 'FILE',
      help: 'For programs: who reports and from where, as JSON.',
    },
    check: { type: 'switch', help: 'Only validate the report; record nothing.' },
    wait: WAIT_PARAMETER,
  },
  result: 'issue-reported',
  resultWith: { check: 'Checked' },

  async run({ file, task, provenance, check, wait }, { project }) {
    const { root } = project
    const modules = readKnownModules(root)
    const report = await readReport(file, root, modules)
    const source = provenance
      ? await readProvenance(provenance)
      : await createProvenance(root, report, modules, chooseTask(project, task))
    if (check) {
      await findIssueForReport(project, report, source)
      const { report_key } = report
      return { output: { valid: true, file, report_key, reporting_module: source.target_id } }
    }
    const holder = 'concorde issues report'
    using _primary = await lockPrimary(project, { holder, waitSeconds: wait })
    using persisted = provenance ? undefined : persistProvenance(project, report, source)
    return { output: await fileReport(project, report, persisted?.source ?? source) }
  },
})
