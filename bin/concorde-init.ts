import { fstatSync, statSync } from 'node:fs'
import { usageError } from '../lib/base/errors.ts'
import { commitHint } from '../lib/cli/commit-hint.ts'
import { readNamedFile } from '../lib/cli/read.ts'
import { specCommand } from '../lib/spec/command.ts'
import { applyProposal } from '../lib/spec/init/apply.ts'
import { proposeFirstSpec } from '../lib/spec/init/propose.ts'

const STDIN = 0
const STDOUT = 1

export default specCommand({
  name: 'init',
  summary: "Propose a project's first Spec, or apply such a proposal",
  parameters: {
    propose: { type: 'switch', help: 'Print the proposal and write nothing.' },
    name: { type: 'string', help: "With --propose: the project's name." },
    python: { type: 'string', value: 'PATH', help: "With --propose: the project's interpreter." },
    apply: { type: 'switch', help: 'Write the files of a proposal.' },
    proposal: {
      type: 'string',
      value: 'FILE',
      help: 'With --apply: what --propose printed, or - for standard input.',
    },
  },
  result: 'init-proposal',
  // Not read here: the installer places the project's Protocol copy from it.
  assets: ['protocol/'],

  async run({ propose, name, python, apply, proposal }, { project: { root } }) {
    if (propose && name && !apply && !proposal) {
      const proposalFile = fstatSync(STDOUT)
      return {
        status: 'proposal',
        result: await proposeFirstSpec(root, { name, python, proposalFile }),
      }
    }
    if (apply && proposal && !propose && !name && !python) {
      const { bytes, name: source } = await readNamedFile(proposal)
      const proposalFile = proposal === '-' ? fstatSync(STDIN) : statSync(proposal)
      const result = await applyProposal(root, bytes, source, proposalFile)
      const artifacts = result.files.map(({ path }) => path)
      return { result, artifacts, message: commitHint(root, artifacts, 'Write the first Spec') }
    }
    throw usageError(
      'these flags make neither a proposal nor its application',
      'Write: init --propose --name NAME [--python PATH], or: init --apply --proposal FILE',
    )
  },
})
