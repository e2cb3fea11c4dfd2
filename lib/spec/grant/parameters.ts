import { TASK_TYPES } from '../../base/ownership/task-types.ts'
import type { Parameters } from '../../cli/declaration.ts'

/** The flags that tell a command which grant to compute. */
export const TASK_PARAMETERS = {
  modules: {
    type: 'ids',
    value: 'ID',
    required: true,
    refusal: 'invalid_input',
    help: 'The Modules that the task binds.',
  },
  type: {
    type: 'string',
    required: true,
    choices: TASK_TYPES,
    refusal: 'invalid_task_type',
    help: 'The task type.',
  },
} as const satisfies Parameters
