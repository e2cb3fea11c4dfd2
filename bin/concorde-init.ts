import { fstatSync, statSync } from 'node:fs'
import type { InitProposal } from '#schemas/init-proposal'
import { usageError } from '../lib/base/errors/refusal.ts'
import { readNamedFile } from '../lib/cli/read.ts'
import { commitHint } from '../lib/cli/text/commit-hint.ts'
import { FORMAT_PARAMETER, warningsText } from '../lib/cli/text/layout.ts'
import { specCommand } from '../lib/spec/command.ts'
import { applyDiscovered, applyProposal } from '../lib/spec/init/apply.ts'
import { notesOf, proposalText, writtenPathsOf } from '../lib/spec/init/proposal-text.ts'
import { proposeFirstSpec } from '../lib/spec/init/propose.ts'

const STDIN = 0
const STDOUT = 1

export default specCommand({
  name: 'init',
  summary: "Propose a project's first Spec, or apply such a proposal",
  parameters: {
    propose: { type: 'switch', help: 'Print the proposal and write nothing.' },
    discover: {
      type: 'switch',
      help: 'Add child Modules for the packages and main source folders.',
    },
    name: { type: 'string', help: "The project's name." },
    python: { type: 'string', value: 'PATH', help: "The project's interpreter." },
    format: FORMAT_PARAMETER,
    apply: {
      type: 'switch',
      help: 'Write the files of a proposal, or with --discover those that it finds.',
    },
    proposal: {
      type: 'string',
      value: 'FILE',
      help: 'With --apply: what --propose printed, or - for standard input.',
    },
  },
  result: 'init-proposal',
  // Not read here: the installer places the project's Protocol copy from it.
  assets: ['protocol/'],

  async run({ propose, discover, name, python, format, apply, proposal }, { project: { root } }) {
    if (propose && (name || discover) && !apply && !proposal) {
      const proposalFile = fstatSync(STDOUT)
      const result = await proposeFirstSpec(root, { name, python, discover, proposalFile })
      if (format === 'text') return { status: 'proposal', result, text: proposalText(result) }
      return { status: 'proposal', result, message: warningsText(notesOf(result)) || undefined }
    }
    const applied = (result: InitProposal) => ({
      result,
      artifacts: result.files.map(({ path }) => path),
      message: commitHint(root, writtenPathsOf(result), 'Write the first Spec'),
      text: format === 'text' ? proposalText(result) : undefined,
    })
    if (apply && discover && !propose && !proposal) {
      return applied(await applyDiscovered(root, { name, python }))
    }
    if (apply && proposal && !propose && !discover && !name && !python) {
      const { bytes, name: source } = await readNamedFile(proposal)
      const proposalFile = proposal === '-' ? fstatSync(STDIN) : statSync(proposal)
      return applied(await applyProposal(root, bytes, source, proposalFile))
    }
    throw usageError(
      'these flags make neither a proposal nor its application',
      'Write: init --propose --name NAME, or: init --propose --discover, or: init --apply --proposal FILE, or: init --apply --discover',
    )
  },
})
