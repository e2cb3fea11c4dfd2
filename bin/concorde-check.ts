import { resolve } from 'node:path'
import type { CheckList } from '#schemas/check-report'
import { chainText } from '../lib/base/chain-text.ts'
import { CHECKS_FOLDER } from '../lib/base/checks.ts'
import { command } from '../lib/cli/command.ts'
import { runChecks } from '../lib/execution/checks/run-checks.ts'
import { selectChecks } from '../lib/execution/checks/selection.ts'

export default command({
  name: 'check',
  part: 'execution',
  summary: "Run the project's checks where they cannot change it",
  parameters: {
    modules: {
      type: 'ids',
      value: 'ID',
      help: 'Only the checks of these Modules and of those that use them.',
    },
    'no-dependents': { type: 'switch', help: 'With --modules: leave out those that use them.' },
    readiness: { type: 'switch', help: 'Also run the checks marked "when": "readiness".' },
    jobs: {
      type: 'number',
      value: 'N',
      minimum: 1,
      whole: true,
      help: 'Run N checks side by side; 1 by default.',
    },
    list: { type: 'switch', help: 'Print what would run, and run nothing.' },
    'trace-at': {
      type: 'string',
      value: 'DIR',
      help: 'Keep the logs in DIR, not in .concorde/unbound/.',
    },
  },
  result: 'check-report',

  async run(input, { project }) {
    const { modules, readiness, jobs = 1 } = input
    const selection = await selectChecks(project, {
      modules,
      readiness,
      dependents: !input['no-dependents'],
    })
    if (input.list) {
      const checks = selection.checks.map(({ id, module, argv, timeout_seconds, when }) => {
        return { check_id: id, module, argv, timeout_seconds, when }
      })
      return { output: { checks, skipped: selection.skipped } satisfies CheckList }
    }

    const output = await runChecks(
      project,
      selection,
      jobs,
      input['trace-at'] && resolve(input['trace-at']),
    )
    if (output.error) return { output, message: chainText(output.error), exitCode: 1 }
    if (output.checks.length > 0) return { output }
    const reasons = output.skipped.map(({ check_id, reason }) => `Skipped ${check_id}: ${reason}.`)
    const why = reasons.join(' ') || `Checks are declared in ${CHECKS_FOLDER}/.`
    return { output, message: `No check ran. ${why}` }
  },
})
