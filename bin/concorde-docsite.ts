import { usageError } from '../lib/base/errors/refusal.ts'
import { readNamedFile } from '../lib/cli/read.ts'
import { commitHint } from '../lib/cli/text/commit-hint.ts'
import { specCommand } from '../lib/spec/command.ts'
import { applySite } from '../lib/spec/docsite/scaffold/apply.ts'
import { proposeSite } from '../lib/spec/docsite/scaffold/propose.ts'
import { PAGE_WRITER, TEMPLATE } from '../lib/spec/docsite/scaffold/template.ts'
import { openSpecs } from '../lib/spec/load/specs.ts'

const TO_SEE_IT = 'To see the site: npm --prefix docsite ci && npm --prefix docsite run start'

export default specCommand({
  name: 'docsite',
  summary: "Propose a documentation site for the project's Specs, or apply such a proposal",
  parameters: {
    propose: { type: 'switch', help: 'Print the proposal and write nothing.' },
    title: { type: 'string', help: "With --propose: the site's title, if not the root Module's." },
    'github-pages': {
      type: 'switch',
      help: 'With --propose: add a GitHub Actions workflow that deploys the site.',
    },
    apply: { type: 'switch', help: 'Create the files of a proposal, and bind them.' },
    proposal: {
      type: 'string',
      value: 'FILE',
      help: 'With --apply: what --propose printed, or - for standard input.',
    },
  },
  result: 'docsite-proposal',
  assets: [TEMPLATE, PAGE_WRITER],

  async run(
    { propose, title, 'github-pages': githubPages, apply, proposal },
    { project: { root } },
  ) {
    if (propose && !apply && !proposal) {
      const result = proposeSite(await openSpecs(root), { title, githubPages })
      return { status: 'proposal', result }
    }
    if (apply && proposal && !propose && !title && !githubPages) {
      const { bytes, name } = await readNamedFile(proposal)
      const { result, written } = await applySite(root, bytes, name)
      if (written.length === 0) return { status: 'unchanged', result }
      const places = new Set(written.map((path) => path.replace(/^docsite\/.*/, 'docsite')))
      const commit = commitHint(root, [...places], 'Add the documentation site')
      return { result, artifacts: written, message: `${commit}\n${TO_SEE_IT}` }
    }
    throw usageError(
      'these flags make neither a proposal nor its application',
      'Write: docsite --propose [--title TITLE] [--github-pages], or: docsite --apply --proposal FILE',
    )
  },
})
