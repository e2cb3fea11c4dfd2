import type { Context } from '../../cli/context.ts'
import type { Input, Parameters } from '../../cli/declaration.ts'
import type { RunKind } from './run.ts'

const page = 'concorde-runs'

/** The flags that every Operation and execution command takes. */
export const RUN_PARAMETERS = {
  modules: {
    page,
    type: 'ids',
    value: 'ID',
    help: "The Modules to work on; by default the task's.",
  },
  input: {
    page,
    type: 'ids',
    value: 'RUN',
    help: 'Earlier runs whose output to use. They must have ended ok in the same task.',
  },
  wait: {
    page,
    type: 'number',
    value: 'SECONDS',
    help: 'Seconds to wait for another run in the task to finish; 0 by default.',
  },
  detach: {
    page,
    type: 'switch',
    help: 'Run in the background, and print where the result will be saved.',
  },
  'trace-at': {
    page,
    type: 'string',
    value: 'DIR',
    help: "Record the run in DIR, a new folder inside the task's workspace folder.",
  },
  'run-id': {
    page,
    type: 'string',
    value: 'RUN',
    completes: 'nothing',
    help: 'Give the run this new id, for a script that needs the id in advance.',
  },
} as const satisfies Parameters

/** The further flags of a run that starts workers. */
export const OPERATION_PARAMETERS = {
  budget: {
    page,
    type: 'number',
    value: 'USD',
    minimum: 0.01,
    help: "The most that all the run's workers may spend together.",
  },
  'dry-run': {
    page,
    type: 'switch',
    help: "Print the first workers' brief, grant and model, and launch nothing.",
  },
} as const satisfies Parameters

export type RunInput = Input<typeof RUN_PARAMETERS> & Partial<Input<typeof OPERATION_PARAMETERS>>

/** What the user asked to run. */
export interface RunRequest {
  kind: RunKind
  name: string
  /** Without the leading `concorde`, such as `run implement`. */
  commandName: string
  mayBeUnbound: boolean
  context: Context
  input: RunInput
}
