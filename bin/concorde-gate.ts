import { keepIndexReadOnly } from '../lib/base/cache/store.ts'
import { usageError } from '../lib/base/errors/refusal.ts'
import { command } from '../lib/cli/command.ts'
import { refusalReply, USAGE_STATUS } from '../lib/cli/errors.ts'
import { applyApprovals } from '../lib/method/gate/approvals.ts'
import { findImportFaults } from '../lib/method/gate/imports.ts'
import { findLoosenedScripts } from '../lib/method/gate/loosened-scripts.ts'
import { findLoosenedSettings } from '../lib/method/gate/loosened-settings.ts'
import { findLostPromises, findLostTests } from '../lib/method/gate/promises.ts'
import { openPullRequest } from '../lib/method/gate/pull-request.ts'
import { FILE_PARAMETERS, GATE_FORMATS, replyWith } from '../lib/method/gate/reply.ts'
import { addCheckFailures } from '../lib/method/gate/run-checks.ts'
import { findStrayChanges } from '../lib/method/gate/task-scope.ts'
import { validateChange } from '../lib/method/gate/validation.ts'
import { findWiderGrants } from '../lib/method/gate/wider-grants.ts'

export default command({
  name: 'gate',
  part: 'method',
  summary: 'Hold a pull request to the Specs that stood before it',
  parameters: {
    base: {
      type: 'string',
      value: 'REV',
      required: true,
      help: 'The branch that the change is for. The change starts at the merge base with REV.',
    },
    head: { type: 'string', value: 'REV', help: 'Judge this commit instead of the worktree.' },
    checks: { type: 'switch', help: 'Also run the checks that the change can affect, and prove.' },
    shard: { type: 'string', value: 'I/N', help: 'With --checks: run the Ith of N parts of them.' },
    approve: {
      type: 'ids',
      value: 'ID',
      completes: 'nothing',
      help: 'Let the findings with these approval ids pass. "all" stands for every id.',
    },
    modules: {
      type: 'ids',
      value: 'ID',
      help: 'Hold the change to these Modules, whether or not it came from a task.',
    },
    format: {
      type: 'string',
      choices: GATE_FORMATS,
      help: 'How to print the result; by default text on a terminal, and JSON in a pipe.',
    },
    ...FILE_PARAMETERS,
  },
  result: 'gate',
  remembersAnswers: true,

  async run(input, context) {
    using _index = keepIndexReadOnly()
    if (input.shard !== undefined && !input.checks) {
      throw usageError('--shard divides the checks', 'Add --checks, or leave out --shard.')
    }
    const change = await openPullRequest(context.project.root, input)
    const { findings, head } = await validateChange(change)
    if (head) {
      findings.push(
        ...(await findImportFaults(change, head)),
        ...(await findStrayChanges(change, head, input.modules)),
        ...(await findWiderGrants(change, head)),
        ...(await findLostPromises(change, head)),
        ...(await findLostTests(change, head)),
        ...(await findLoosenedSettings(change, head)),
        ...(await findLoosenedScripts(change, head)),
      )
      if (input.checks) await addCheckFailures(findings, change, head, input.shard, context.signal)
    }
    return replyWith(applyApprovals(findings, input.approve, change), change, input)
  },

  // CI can tell a change that does not pass from a gate that could not start.
  refuse: (refusal) => refusalReply(refusal, 'concorde gate', USAGE_STATUS),
})
