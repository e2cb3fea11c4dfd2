import type { GeneralClaim } from '#schemas/general-claim'
import type { GeneralOutput } from '#schemas/general-output'
import type { GeneralReviewClaim } from '#schemas/general-review-claim'
import { usageError } from '../lib/base/errors/refusal.ts'
import { TASK_TYPES } from '../lib/base/ownership/task-types.ts'
import { count } from '../lib/base/text/text.ts'
import { operation } from '../lib/execution/runs/operation.ts'
import { diffText } from '../lib/method/diff-text.ts'
import { watchChange } from '../lib/method/general.ts'
import { grantFor, withoutWriting } from '../lib/method/grant-step.ts'
import { keepFile, keepText } from '../lib/method/kept-text.ts'
import { repeatedIds, verdictOn } from '../lib/method/objections.ts'
import { plainLocation } from '../lib/method/places.ts'
import { fenced } from '../lib/method/prompt.ts'
import { hire, requireOk } from '../lib/method/worker-steps.ts'
import claimSchema from '../schemas/general-claim.json'
import reviewSchema from '../schemas/general-review-claim.json'
import brief from '../share/prompts/method/general.md'
import reviewBrief from '../share/prompts/method/general-review.md'

export default operation({
  name: 'general',
  part: 'method',
  summary: 'Have a worker follow your instruction under a grant, and a second one review it',
  workers: ['worker', 'reviewer'],
  parameters: {
    type: { type: 'string', required: true, choices: TASK_TYPES, help: 'Whose grant it gets.' },
    instruction: { type: 'string', value: 'TEXT', help: 'What to do.' },
    'instruction-file': { type: 'string', value: 'FILE', help: 'The same, from a file.' },
    'read-only': { type: 'switch', help: 'Let it write nothing, whatever the type.' },
  },

  check({ instruction, 'instruction-file': file }) {
    if ((instruction === undefined) !== (file === undefined)) return
    throw usageError('one instruction is needed', 'Give --instruction or --instruction-file.')
  },

  async steps({ type, instruction = '', 'instruction-file': file, 'read-only': readOnly }, run) {
    const { text, record } = file
      ? await keepFile(run, 'instruction', file)
      : keepText(run, 'instruction', instruction)
    const grant = await grantFor(run, type, { readOnly })
    const reviewer = await hire(run, {
      id: 'reviewer',
      grant: withoutWriting(grant),
      schema: reviewSchema,
    })
    await reviewer.requireReady()

    const observe = await watchChange(run)
    const worker = await hire(run, { grant, schema: claimSchema })
    const round = await worker.tell(worker.brief(brief, { instruction: text }))
    const { change, diff } = await observe(worker.rounds)
    const answer =
      (round.worker?.output as GeneralClaim | null)?.answer ?? round.worker?.summary ?? ''
    const output: GeneralOutput = {
      type,
      read_only: readOnly,
      instruction: record,
      answer,
      change,
      review: null,
    }
    run.output = output
    requireOk(round)

    const told = { instruction: fenced(text), answer: fenced(answer), diff: diffText(diff) }
    const review = await reviewer.ask<GeneralReviewClaim>(reviewer.brief(reviewBrief, told), {
      inconsistent_review: ({ findings }) => repeatedIds(findings),
    })
    for (const finding of review.findings) {
      finding.locations = finding.locations.map((each) => plainLocation(run.project.root, each))
    }
    output.review = { ...review, verdict: verdictOn(review.findings) }
    return `${count(change.files.length, 'file')} changed; the review: ${output.review.verdict}, with ${count(review.findings.length, 'finding')}`
  },
})
