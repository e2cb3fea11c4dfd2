/** Checks of a worker's output that several Operations share. Each returns a list of problems. */

import { didYouMean } from '../../base/errors/suggest.ts'
import { callCommand } from '../../cli/call.ts'
import type { Run } from '../../execution/runs/run.ts'

/** `given` must have each item of `wanted` exactly once, and nothing else. */
export function validateEachOnce(wanted: string[], given: string[], where: string): string[] {
  return [...new Set([...wanted, ...given])].flatMap((item) => {
    const times = given.filter((each) => each === item).length
    if (!wanted.includes(item)) return `${item} does not belong in ${where}`
    if (times === 1) return []
    return times === 0
      ? `${item} is missing from ${where}`
      : `${item} appears ${times} times in ${where}`
  })
}

export function validateUniqueIds(findings: { id: string }[]): string[] {
  const ids = findings.map(({ id }) => id)
  return validateEachOnce(ids, ids, 'the ids of the findings')
}

/** Returns a function that reports each id that is not a registered Module. */
export async function createModuleValidator({
  project,
}: Run): Promise<(ids: string[]) => string[]> {
  const { modules } = (await callCommand(project, 'modules', {})).result
  const known = modules.map(({ id }) => id)
  return (ids) =>
    [...new Set(ids)]
      .filter((id) => !known.includes(id))
      .map((id) => `there is no Module "${id}". ${didYouMean(id, known)}`.trim())
}

export function decideVerdict(findings: { severity: 'blocking' | 'advisory' }[]) {
  const blocks = findings.some(({ severity }) => severity === 'blocking')
  return blocks ? ('changes_required' as const) : ('accepted' as const)
}
