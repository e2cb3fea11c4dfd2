import { posix } from 'node:path'
import { foldersAbove } from '../../../base/files/paths.ts'

/** The first answer that `lookUp` has for one of `candidates`. */
export function firstOf<Candidate, Answer>(
  candidates: Iterable<Candidate>,
  lookUp: (candidate: Candidate) => Answer | undefined,
): Answer | undefined {
  for (const candidate of candidates) {
    const answer = lookUp(candidate)
    if (answer !== undefined) return answer
  }
  return undefined
}

export function memoize<Answer>(compute: (key: string) => Answer): (key: string) => Answer {
  const answers = new Map<string, Answer>()
  return (key) => {
    if (!answers.has(key)) answers.set(key, compute(key))
    return answers.get(key) as Answer
  }
}

/** `folder` and those above it, nearest first, ending with the project root. */
export function upwardsFrom(folder: string): string[] {
  return folder === '' ? [''] : [folder, ...foldersAbove(folder), '']
}

/** Resolves `relative` in `folder`. A result that can only be a folder ends in `/`, or is `''`. */
export function pathFrom(folder: string, relative: string): string {
  const path = posix.join(folder, relative.replace(/(?:^|\/)\.\.?$/, '$&/'))
  return path === './' || path === '.' ? '' : path
}
