import pLimit from 'p-limit'
import type { CodeReviewOutput } from '#schemas/code-review-output'
import { sortedByBytes } from '../lib/base/files/paths.ts'
import { operation } from '../lib/execution/runs/operation.ts'
import { checksText, outcomeOf, runChecks } from '../lib/method/check-steps.ts'
import { assign, reviewCode } from '../lib/method/reviews/code.ts'
import { scopeOf } from '../lib/method/reviews/code-scope.ts'
import { conclude, MOST_AT_ONCE, overall } from '../lib/method/reviews/verdict.ts'

export default operation({
  name: 'code_review',
  part: 'method',
  summary: "Have a change, or each Module's whole code, reviewed against the Specs",
  workers: ['worker'],
  parameters: {
    scope: {
      type: 'string',
      choices: ['change', 'module'],
      help: 'What to review; the change by default, but outside a task only with --base.',
    },
    base: {
      type: 'string',
      value: 'REV',
      help: "Where the change begins; the task's base by default.",
    },
    focus: { type: 'string', value: 'TEXT', help: 'What the reviewers should look at above all.' },
  },
  mayBeUnbound: true,

  async steps(input, run, binding) {
    const scope = await scopeOf(run, input, binding)
    const posts = await pLimit(1).map(run.modules, (module) => assign(run, module, scope))
    await posts[0]?.worker.requireReady()
    const report = await runChecks(run, run.folder)
    const told = { focus: input.focus ?? 'Nothing in particular.', checks: checksText(run, report) }
    const reviews = await pLimit(MOST_AT_ONCE).map(posts, (post) => reviewCode(run, post, told))

    const paths = (key: 'reviewed' | 'namedOnly') =>
      sortedByBytes(new Set(posts.flatMap(({ share }) => share[key])))
    run.output = {
      scope: scope.scope,
      base: scope.base,
      focus: input.focus ?? null,
      reviewed_paths: paths('reviewed'),
      named_only_paths: paths('namedOnly'),
      checks: report.checks.map(outcomeOf),
      ...overall(reviews),
    } satisfies CodeReviewOutput
    return conclude(run, reviews, 'review_incomplete')
  },
})
