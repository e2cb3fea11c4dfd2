import { join } from 'node:path'
import type { Audit } from '#schemas/audit'
import { readIfPresent } from '../lib/base/files.ts'
import { mergeBase, readBlobs } from '../lib/base/git-queries.ts'
import { Levels } from '../lib/base/levels.ts'
import { command } from '../lib/cli/command.ts'
import { changesSince } from '../lib/harness/audit/git-changes.ts'
import { judge, verdictOf, violationText } from '../lib/harness/audit/judge.ts'
import { GRANT_PARAMETERS, obtainGrant } from '../lib/harness/grant-source.ts'

export default command({
  name: 'audit',
  part: 'harness',
  summary: "Judge the worktree's changes by a grant",
  parameters: {
    ...GRANT_PARAMETERS,
    base: {
      type: 'string',
      value: 'REV',
      required: true,
      help: 'Judge what has changed since the merge base with REV, by the Specs as they were there.',
    },
  },
  result: 'audit',

  async run(input, { project: { root } }) {
    const base = await mergeBase(root, input.base)
    const grant = await obtainGrant(root, input, base)
    const levels = new Levels(grant.entries)
    const changes = await changesSince(root, base, levels)
    const violations = await judge({
      root,
      grant,
      levels,
      changes,
      at: base,
      async glossary() {
        const [before] = await readBlobs(root, [`${base}:${grant.glossary}`])
        return [before, readIfPresent(join(root, String(grant.glossary)))]
      },
    })
    const changed = changes.map(({ path }) => path)
    const output: Audit = { verdict: verdictOf(violations), changed, violations, base }
    const message = violations.map(violationText).join('\n')
    return { output, message, exitCode: violations.length === 0 ? 0 : 1 }
  },
})
