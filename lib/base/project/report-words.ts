/** How a check says where the results of its tests are. */
import type { CheckDefinition } from '#schemas/checks'

/** In `argv` or `env`: the path of a file that the check writes. */
export const REPORT_WORD = '{report}'

/** In `argv` or `env`: the path of Concorde's reporter for node:test, which needs no `{report}`. */
export const NODE_REPORTER_WORD = '{node-reporter}'

/** In `reports`: what the check prints. */
export const LOG_WORD = '{log}'

type Command = Pick<CheckDefinition, 'argv' | 'env'>

export function reportsTests(check: Command & Pick<CheckDefinition, 'reports'>): boolean {
  return (check.reports ?? []).length > 0 || writesToReportFolder(check)
}

export function writesToReportFolder(check: Command): boolean {
  return usesWord(check, REPORT_WORD) || usesWord(check, NODE_REPORTER_WORD)
}

function usesWord({ argv, env = {} }: Command, word: string): boolean {
  return [...argv, ...Object.values(env)].some((text) => `${text}`.includes(word))
}
