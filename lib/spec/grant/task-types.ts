import type { Level, TaskType } from '#schemas/grant'

/** The sets of paths that a grant is made of. */
export type PathSet =
  | 'specContext'
  | 'external'
  | 'boundNames'
  | 'codeScope'
  | 'openFiles'
  | 'specScope'
  | 'projectCode'
  | 'projectSpecs'

export type Policy = Partial<Record<PathSet, Level>>

const EVERY_TASK: Policy = { specContext: 'ro', external: 'ro', boundNames: 'names' }
const READS_CODE: Policy = { ...EVERY_TASK, codeScope: 'ro', projectCode: 'ro' }

/** The level at which each task type gets each set. */
export const POLICIES: Record<TaskType, Policy> = {
  understand: EVERY_TASK,
  'review-spec': EVERY_TASK,
  specify: { ...EVERY_TASK, specScope: 'rw' },
  implement: { ...READS_CODE, codeScope: 'rw', openFiles: 'rw' },
  test: READS_CODE,
  'review-code': READS_CODE,
  'code-to-spec': { ...READS_CODE, specScope: 'rw' },
  'review-architecture': { ...EVERY_TASK, projectCode: 'names', projectSpecs: 'ro' },
}
