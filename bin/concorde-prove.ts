import { resolve } from 'node:path'
import { usageError } from '../lib/base/errors/refusal.ts'
import { digestProvedFiles, saveLastResults } from '../lib/base/proof/last-proof.ts'
import { command } from '../lib/cli/command.ts'
import { errorMessages } from '../lib/cli/errors.ts'
import { FORMAT_PARAMETER } from '../lib/cli/text/layout.ts'
import { useWorktree } from '../lib/kernel/primary/worktree-use.ts'
import { pruneOldestRuns } from '../lib/kernel/traces/prune.ts'
import { prove } from '../lib/method/proof/prove.ts'
import { formatProof } from '../lib/method/proof/text.ts'

export default command({
  name: 'prove',
  part: 'method',
  summary: 'Run the tests, and show which scenarios they prove and which proofs are lost',
  parameters: {
    base: { type: 'string', value: 'REV', help: 'Compare with the merge base with REV.' },
    modules: { type: 'ids', value: 'ID', help: 'Only the scenarios of these Modules.' },
    affected: {
      type: 'switch',
      help: 'With --base: only what the change can affect, besides --modules.',
    },
    shard: {
      type: 'string',
      value: 'I/N',
      help: 'Run only the Ith of N parts of the checks, and judge the scenarios by those alone.',
    },
    'no-readiness': { type: 'switch', help: 'Leave out the checks marked "when": "readiness".' },
    'fail-fast': { type: 'switch', help: 'If a check fails, stop there and judge no scenario.' },
    fresh: {
      type: 'switch',
      help: 'Run every check again, even if a result is kept for the same content.',
    },
    jobs: {
      type: 'number',
      value: 'N',
      minimum: 1,
      whole: true,
      help: "Run N of the worktree's checks side by side; 1 by default.",
    },
    format: {
      ...FORMAT_PARAMETER,
      help: 'How to print the result; by default text on a terminal, and JSON in a pipe.',
    },
    'trace-at': {
      type: 'string',
      value: 'DIR',
      help: 'Keep the logs in DIR, not in .concorde/unbound/.',
    },
  },
  result: 'proof',
  remembersAnswers: true,

  async run(input, { project, signal }) {
    const { base, modules, affected, shard, fresh, jobs = 1, format } = input
    if (affected && base === undefined) {
      throw usageError('--affected needs --base', 'Give --base REV, such as --base main.')
    }
    using _worktree = await useWorktree(project)
    const content = await digestProvedFiles(project)
    const output = await prove(project, {
      ...{ base, modules, affected, shard, fresh, jobs, signal },
      readiness: !input['no-readiness'],
      failFast: input['fail-fast'],
      folder: input['trace-at'] && resolve(input['trace-at']),
    })
    const isPartial = Boolean(shard || affected || modules.length > 0 || input['no-readiness'])
    saveLastResults(project, output.scenarios, { content, isPartial })
    if (!input['trace-at']) await pruneOldestRuns(project)
    const text = (format ? format === 'text' : process.stdout.isTTY)
      ? formatProof(output)
      : undefined
    return output.error
      ? { output, text, ...errorMessages([output.error]), exitCode: 1 }
      : { output, text }
  },
})
