/**
 * The decisions and open questions of a worker that describes code, and the user's answers to them.
 */
import type { Answer } from '#schemas/answers'
import type { Decision } from '#schemas/decision'
import type { OpenQuestion, SurveyClaim } from '#schemas/survey-claim'
import type { WorkflowNotes } from '#schemas/workflow-notes'
import answeredText from '../../../share/prompts/method/common/answers.md'
import type { Run } from '../../execution/runs/run.ts'
import { readAnswers, unknownQuestions } from '../../workflow/answers.ts'
import { fencedJson, fillTemplate } from '../brief/markdown.ts'
import { validateEachOnce } from '../output/validators.ts'

type Claimed = Pick<SurveyClaim, 'decisions' | 'open_questions'>

interface DecisionsAndQuestions {
  decisions: Decision[]
  open_questions: OpenQuestion[]
}

/** Reads the answers in `file` as decisions. Each must answer a question from an earlier run. */
export async function loadAnswers(run: Run, file: string | undefined): Promise<Decision[]> {
  const answers = await readAnswers(file)
  const asked = run.inputs
    .filter(({ name }) => name === run.name)
    .flatMap(({ output }) => {
      const { decisions, open_questions } = output as unknown as DecisionsAndQuestions
      return [...decisions, ...open_questions.map((each) => ({ ...each, question: each.subject }))]
    })
  const askedBy = ({ id }: Answer) => asked.find((each) => each.id === id)
  const unknown = answers.filter((answer) => !askedBy(answer)).map(({ id }) => id)
  if (unknown.length > 0) {
    throw unknownQuestions(
      unknown,
      asked.map(({ id }) => id),
    )
  }
  return answers.map((answer) => {
    const { id, module, question, options } = askedBy(answer) as Decision
    const decided_by = answer.answered_by ?? 'developer'
    return {
      id,
      module,
      question,
      options,
      chosen: answer.answer,
      reason: 'It was answered so.',
      decided_by,
    }
  })
}

export function answersText(answered: Decision[]): string {
  const answers = answered.map(({ id, question, chosen }) => ({ id, question, answer: chosen }))
  return answers.length === 0 ? '' : fillTemplate(answeredText, { answers: fencedJson(answers) })
}

export function validateDecisions({ decisions, open_questions }: Claimed): (string | false)[] {
  const ids = [...decisions, ...open_questions].map(({ id }) => id)
  return [
    ...validateEachOnce(ids, ids, 'the ids of the decisions and questions'),
    ...decisions.map(
      ({ id, options, chosen }) =>
        !options.some((option) => option.id === chosen) &&
        `${id}: "chosen" must be the id of one of its options`,
    ),
  ]
}

/**
 * An answer replaces whatever the worker says on the same question, and Concorde records who
 * decided.
 */
export function applyAnswers(claimed: Claimed, answered: Decision[]): DecisionsAndQuestions {
  const isOpen = ({ id }: { id: string }) => !answered.some((answer) => answer.id === id)
  const own = claimed.decisions.filter(isOpen).map(({ options, chosen, ...decision }) => ({
    ...decision,
    options: options.map(({ text }) => text),
    chosen: options.find(({ id }) => id === chosen)?.text ?? chosen,
    decided_by: 'worker' as const,
  }))
  return { decisions: [...answered, ...own], open_questions: claimed.open_questions.filter(isOpen) }
}

export function toWorkflowNotes({
  decisions,
  open_questions,
}: DecisionsAndQuestions): Partial<WorkflowNotes> {
  const choices = decisions
    .filter(({ decided_by }) => decided_by === 'worker')
    .map(({ id, module, question, options, chosen: recommendation }) => ({
      ...{ id, kind: 'decision' as const, module, question, options, recommendation },
    }))
  const questions = open_questions.map(({ id, module, options, recommendation, ...question }) => ({
    ...{ id, kind: 'question' as const, module, options, recommendation },
    question: [question.subject, question.observed, question.why_uncertain].join(' '),
  }))
  return {
    decision_points: [...choices, ...questions],
    decisions: decisions.map(({ chosen, ...decision }) => ({ ...decision, decision: chosen })),
  }
}
