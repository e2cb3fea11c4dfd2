/**
 * Lets the commands of one run ask the same question about the project's files, and pay for it once.
 * An answer is forgotten as soon as this process may have changed the project or has waited for
 * others: when it writes a project file, takes a lock, or sees a program or a writing Git command end.
 * Code that must notice what others did meanwhile, such as a second measurement, calls `forgetAnswers`.
 */
import { AsyncLocalStorage } from 'node:async_hooks'
import { shareInProcess } from './shared.ts'

type Answers = Map<string, { answer: Promise<unknown>; epoch: number; askedAt: number }>

const memory = shareInProcess('answers', () => ({
  scopes: new AsyncLocalStorage<Answers>(),
  /** How often the answers were forgotten. */
  epoch: 0,
}))

/** Outside `work`, nothing is remembered. A server could not tell when its project changes. */
export function withRememberedAnswers<Value>(work: () => Value): Value {
  return memory.scopes.run(memory.scopes.getStore() ?? new Map(), work)
}

/**
 * Gives what `ask` gave for this `question`, if that still holds. Callers share the answer, so none
 * may change it. One that `isLasting` is never forgotten, as for a question about a commit's id.
 */
export function remember<Answer>(
  question: unknown[],
  ask: () => Promise<Answer>,
  { isLasting = false } = {},
): Promise<Answer> {
  const answers = memory.scopes.getStore()
  if (!answers) return ask()
  for (const [key, { epoch }] of answers) if (epoch < memory.epoch) answers.delete(key)
  const key = JSON.stringify(question)
  const known = answers.get(key)
  if (known) return known.answer as Promise<Answer>
  const epoch = isLasting ? Number.POSITIVE_INFINITY : memory.epoch
  const askedAt = Date.now()
  const answer = ask()
  answers.set(key, { answer, epoch, askedAt })
  answer.catch(() => answers.delete(key))
  return answer
}

/**
 * A time before which nothing was read that `remember` may still give. What outlives the run must be
 * dated by this, or an old answer would be stored with the stamp of a file that has changed since.
 */
export function findOldestAnswerTime(): number {
  for (const { epoch, askedAt } of memory.scopes.getStore()?.values() ?? []) {
    if (epoch === memory.epoch) return askedAt
  }
  return Date.now()
}

export function forgetAnswers(): void {
  memory.epoch++
}
