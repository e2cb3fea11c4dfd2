import { join } from 'node:path'
import { usageError } from '../lib/base/errors/refusal.ts'
import { DRIFT_BASELINE } from '../lib/base/project/file-names.ts'
import { FINDING_FORMATS, formatFindings } from '../lib/cli/findings/format.ts'
import { AT_PARAMETER, specCommand } from '../lib/spec/command.ts'
import { analyzeWorktree } from '../lib/spec/drift/analyze.ts'
import { writeBaseline } from '../lib/spec/drift/baseline.ts'
import { chooseBaseline } from '../lib/spec/drift/choose-baseline.ts'
import { readEdges } from '../lib/spec/drift/edges.ts'
import { DRIFT_RULES } from '../lib/spec/drift/findings.ts'
import {
  GAP_RULES,
  staleFinding,
  unreadFinding,
  unresolvedFinding,
} from '../lib/spec/drift/gap-findings.ts'
import { buildReport } from '../lib/spec/drift/report.ts'
import { summaryText } from '../lib/spec/drift/text.ts'

export default specCommand({
  name: 'drift',
  summary: "Hold the code's imports to the relations that the Specs declare",
  parameters: {
    edges: {
      type: 'list',
      value: 'FILE',
      help: 'Also judge these {from, to} pairs of paths from another tool; - is standard input.',
    },
    baseline: { type: 'string', value: 'FILE', help: 'Report only drift that FILE does not list.' },
    'write-baseline': {
      type: 'string',
      value: 'FILE',
      help: 'Accept the present drift, and list it in FILE. With --baseline, accept nothing new.',
    },
    'accept-unread': {
      type: 'switch',
      help: 'List in the baseline the source that cannot be read, and the imports that cannot be followed.',
    },
    'accept-cycles': { type: 'switch', help: 'List in the baseline the cycles between Modules.' },
    format: { type: 'string', choices: FINDING_FORMATS, help: 'How to print the findings.' },
    strict: {
      type: 'switch',
      help: 'Also fail on warnings, unread source, unresolved imports and a stale baseline.',
    },
    at: AT_PARAMETER,
  },
  result: 'drift',

  async run({ edges, baseline, format = 'json', strict, at, ...writing }, context) {
    const { root } = context.project
    const {
      'write-baseline': named,
      'accept-unread': acceptsUnread,
      'accept-cycles': acceptsCycles,
    } = writing
    const destination =
      acceptsUnread || acceptsCycles ? (named ?? baseline ?? join(root, DRIFT_BASELINE)) : named
    if (destination === '-') {
      throw usageError('the baseline cannot be written to standard output', 'Name a file.')
    }
    const given = (await Promise.all(edges.map(readEdges))).flat()
    const seen = await analyzeWorktree(root, context.folder, given, at)
    const accepted = await chooseBaseline(seen, {
      baseline,
      destination,
      acceptsUnread,
      acceptsCycles,
    })
    const { findings, result, remaining, gaps } = buildReport(seen, accepted)
    if (destination) {
      // An `--accept` flag alone keeps the accepted drift as it is, since some may come from `--edges`.
      writeBaseline(destination, named ? remaining : accepted)
      if (named) result.stale_baseline = []
    }
    if (strict) {
      const further = [
        ...gaps.unread.map((each) => unreadFinding(each, baseline)),
        ...gaps.unresolved.map((each) => unresolvedFinding(each, baseline)),
        ...result.stale_baseline.map((each) => staleFinding(each, baseline ?? DRIFT_BASELINE)),
      ]
      for (const finding of further) findings.push(finding)
      result.summary.warnings += further.length
    }

    const { errors, warnings } = result.summary
    const printed = formatFindings(format, {
      category: 'drift',
      root,
      rules: [...DRIFT_RULES, ...GAP_RULES],
      findings,
    })
    return {
      status: errors > 0 || (strict && warnings > 0) ? 'invalid' : 'success',
      artifacts: destination ? [destination] : [],
      findings,
      result,
      text: format === 'text' ? printed + summaryText(result) : printed,
      message: format === 'json' || format === 'text' ? undefined : summaryText(result).trimEnd(),
    }
  },
})
