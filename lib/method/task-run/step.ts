/** What goes into the decision on a task's next step, and what comes out. */
import type { Question } from '#schemas/run-result'
import type { Content, TaskFacts } from './facts.ts'
import type { PastRun } from './runs.ts'
import type { Stop } from './stops.ts'

/** What this call of `task run` was asked for, and has done so far. */
export interface Call {
  landing?: 'merge' | 'publish'
  /** The text of `--answer`, until a worker has been given it. */
  answer?: string
  /** The runs that it has made. Checks that failed in an earlier call are tried again. */
  runs: string[]
  /** The content in which it has looked for new imports. */
  importsReadIn?: string
  /** The content in which it has asked the worker for a further change. */
  changeAskedIn?: string
  hasTriedCatchingUp?: boolean
  hasPublished?: boolean
}

export interface WorkStep {
  name: 'specify' | 'implement'
  flags: { continue: boolean; input: string[]; answer?: string; rounds: number; budget?: number }
  /** An answer to something other than the worker's own question. The worker reads it in the log. */
  note?: string
  /** The note asks for a change to work that has been delivered. */
  asksForChange?: boolean
}

export interface ReviewStep {
  name: 'review'
  flags: { continue: boolean; budget?: number }
  /** The answer to the last reviewer's question. The next reviewer reads both in the log. */
  reply?: { question: Question; answer: string }
}

export type Step =
  | WorkStep
  | ReviewStep
  | { name: 'catch-up' | 'prove' | 'declare-imports' | 'publish' }
  | { name: 'deliver'; flags: { input: string[] } }
  | { name: 'merge'; flags: { resume: boolean } }

/** Undefined when the task is done. */
export type Decision = Step | Stop | undefined

export interface TaskState extends TaskFacts {
  call: Call
  content: Content
  /** The runs since the goal last changed. */
  current: PastRun[]
}

/** How a step's `note` begins in the decision log. */
export const NOTE_OPENING = 'For the worker:'

/** Whether the step passes `--answer` on. */
export function takesAnswer(step: Step): boolean {
  return answersQuestion(step) || ('note' in step && step.note !== undefined)
}

/** Whether it does so for a worker that has asked. */
export function answersQuestion(step: Step): boolean {
  if (step.name === 'review') return step.reply !== undefined
  return (step.name === 'specify' || step.name === 'implement') && step.flags.answer !== undefined
}
