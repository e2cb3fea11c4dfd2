import { Refusal } from '../lib/base/errors/refusal.ts'
import { didYouMean } from '../lib/base/errors/suggest.ts'
import { unlessDamaged } from '../lib/base/files/stored.ts'
import { readKnownModules } from '../lib/base/project/known-modules.ts'
import { FORMAT_PARAMETER, warningsText } from '../lib/cli/text/layout.ts'
import { issuesCommand } from '../lib/issues/command.ts'
import { listIssues, SEVERITIES, TIERS } from '../lib/issues/list.ts'
import { readAllIssues } from '../lib/issues/read.ts'
import { listText } from '../lib/issues/text.ts'

export default issuesCommand({
  name: 'issues list',
  summary: 'List the Issues',
  parameters: {
    status: { type: 'string', choices: ['open', 'closed'], help: 'Only Issues with this status.' },
    module: { type: 'string', value: 'ID', help: 'Only Issues that this Module has to fix.' },
    tier: { type: 'ids', value: 'TIER', choices: TIERS, help: 'Only Issues of these tiers.' },
    severity: {
      type: 'ids',
      value: 'SEVERITY',
      choices: SEVERITIES,
      help: 'Only Issues of these severities.',
    },
    operation: {
      type: 'string',
      value: 'NAME',
      completes: 'operations',
      help: 'Only Issues that this Operation reported.',
    },
    sort: { type: 'string', choices: ['id', 'severity'], help: 'The order; by id by default.' },
    format: FORMAT_PARAMETER,
  },
  result: 'issue-list',

  async run({ format, ...query }, { project }) {
    const committed = await readAllIssues(project)
    // The Issues must also be listed while the registry is broken.
    const successors = unlessDamaged(() => readKnownModules(project.root))?.successors
    const issues = listIssues(committed.records, query, successors)
    const unreadable = committed.unreadable.map(({ locatedDetail }) => locatedDetail)
    // A removed Module may still have Issues, so look for a typo only when none matches.
    const hasNoIssues = (module: string) =>
      listIssues(committed.records, { module, tier: [], severity: [] }, successors).length === 0
    if (query.module && hasNoIssues(query.module)) requireModule(project.root, query.module)
    return {
      output: { issues, unreadable },
      text: format === 'text' ? listText(issues) : undefined,
      message: warningsText(
        unreadable.map((fault) => `an unreadable Issue is not listed: ${fault}`),
      ),
    }
  },
})

function requireModule(root: string, module: string): void {
  const ids = readKnownModules(root)?.ids
  if (!ids || ids.includes(module)) return
  throw new Refusal({
    code: 'unknown_owner',
    detail: `there is no Module "${module}"`,
    remedy: `${didYouMean(module, ids)}List the Modules with: concorde modules`,
  })
}
