import type { Finding } from '#schemas/envelope'
import { usageError } from '../lib/base/errors/refusal.ts'
import { findingsText } from '../lib/cli/findings/text.ts'
import { commitHint } from '../lib/cli/text/commit-hint.ts'
import { asText, TERMINAL_FORMAT_PARAMETER, wantsText } from '../lib/cli/text/layout.ts'
import { specCommand } from '../lib/spec/command.ts'
import { readBaseline } from '../lib/spec/drift/baseline.ts'
import { addGlossary, describeFix, type Fixer, planFixes, writeFixes } from '../lib/spec/fix/fix.ts'
import { fixUses } from '../lib/spec/fix/uses.ts'

export default specCommand({
  name: 'fix',
  summary: 'Mend the Specs after files were added, renamed or deleted',
  parameters: {
    uses: { type: 'switch', help: 'Also declare each new import between Modules as "uses".' },
    baseline: {
      type: 'string',
      value: 'FILE',
      help: 'With --uses: leave the imports that this drift baseline lists undeclared.',
    },
    glossary: { type: 'switch', help: 'Also add an empty glossary, if the Specs have none.' },
    'dry-run': { type: 'switch', help: 'Print what would be mended, and write nothing.' },
    format: TERMINAL_FORMAT_PARAMETER,
  },
  result: 'fix',

  async run({ uses, glossary, 'dry-run': isDryRun, ...input }, { project: { root } }) {
    if (input.baseline !== undefined && !uses) {
      throw usageError('--baseline matters only to --uses', 'Add --uses, or leave out --baseline.')
    }
    const baseline = input.baseline === undefined ? undefined : await readBaseline(input.baseline)
    const further: Fixer[] = []
    const unmended: Finding[] = []
    if (uses) further.push((...args) => fixUses(...args, baseline, unmended))
    if (glossary) further.push(addGlossary)
    const fixes = await (isDryRun ? planFixes : writeFixes)(root, further)
    const { mends } = fixes
    const errors = [...(await fixes.findings()), ...unmended].filter(
      ({ severity }) => severity === 'error',
    )
    const written = !isDryRun && mends.length > 0
    const artifacts = written ? [...fixes.edits.contents.keys()] : []

    const lines = mends.length > 0 ? mends.map(describeFix) : ['There is nothing to mend.']
    if (isDryRun && mends.length > 0) lines.push('Nothing was written, because of --dry-run.')
    if (errors.length > 0) lines.push('', 'These errors need your decision:', '')
    const left = errors.length > 0 ? findingsText(root, errors) : ''
    return {
      status: errors.length > 0 ? 'invalid' : mends.length > 0 ? 'success' : 'unchanged',
      result: { mends, written },
      artifacts,
      findings: errors,
      text: wantsText(input.format) ? asText(lines) + left : undefined,
      message: written ? commitHint(root, artifacts, 'Mend the Specs') : undefined,
    }
  },
})
