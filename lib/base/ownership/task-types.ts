import type { TaskType } from '#schemas/grant'

export const TASK_TYPES = [
  'understand',
  'specify',
  'implement',
  'test',
  'review-spec',
  'review-code',
  'code-to-spec',
  'review-architecture',
] as const satisfies TaskType[]
