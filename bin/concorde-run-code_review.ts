import pLimit from 'p-limit'
import type { CodeReviewOutput } from '#schemas/code-review-output'
import { sortedByBytes } from '../lib/base/files/paths.ts'
import { operation } from '../lib/execution/runs/operation.ts'
import { describeTaskNotes } from '../lib/method/brief/task-notes.ts'
import { createCodeReviewer, reviewCode } from '../lib/method/reviews/code.ts'
import { resolveScope } from '../lib/method/reviews/code-scope.ts'
import { findFinishedReviews } from '../lib/method/reviews/finished-reviews.ts'
import { combineReviews, summarizeOrThrow } from '../lib/method/reviews/verdict.ts'
import { describeCheckResults, runTaskChecks, toCheckOutcome } from '../lib/method/steps/checks.ts'

export default operation({
  name: 'code_review',
  part: 'method',
  summary: 'Have workers review a change, or whole Modules, against the Specs',
  workers: ['worker'],
  parameters: {
    scope: {
      type: 'string',
      choices: ['change', 'module'],
      help: 'What to review. The default is change in a task or with --base, and otherwise module.',
    },
    base: {
      type: 'string',
      value: 'REV',
      help: "The commit where the change begins; the task's base by default.",
    },
    focus: { type: 'string', value: 'TEXT', help: 'What the reviewers should focus on.' },
    continue: {
      type: 'switch',
      help: 'After an incomplete review of the same files, review only the Modules that it did not finish.',
    },
  },
  mayBeUnbound: true,

  async steps(input, run, binding) {
    const scope = await resolveScope(run, input, binding)
    const reviewers = await pLimit(1).map(run.modules, (module) =>
      createCodeReviewer(run, module, scope),
    )
    await reviewers[0]?.worker.requireReady()
    const report = await runTaskChecks(run, run.folder, { reuse: true })
    const sections = {
      focus: input.focus ?? 'Nothing in particular.',
      checks: describeCheckResults(run, report),
      notes: await describeTaskNotes(run),
    }
    const job = { scope: scope.scope, base: scope.base, focus: input.focus ?? null }
    const finished = input.continue ? await findFinishedReviews(run, job) : []
    const reviews = await run.budget.sideBySide.map(reviewers, (reviewer) => {
      const output = finished.find(({ module }) => module === reviewer.module)
      return output ? { output, failures: [] } : reviewCode(run, reviewer, sections)
    })

    const paths = (key: 'reviewed' | 'namedOnly') =>
      sortedByBytes(new Set(reviewers.flatMap(({ moduleScope }) => moduleScope[key])))
    run.output = {
      ...job,
      reviewed_paths: paths('reviewed'),
      named_only_paths: paths('namedOnly'),
      checks: report.checks.map(toCheckOutcome),
      ...combineReviews(reviews),
    } satisfies CodeReviewOutput
    return summarizeOrThrow(run, reviews, 'review_incomplete')
  },
})
