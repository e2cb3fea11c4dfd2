import type { Project } from '../../base/project.ts'
import type { Input, Parameters } from '../../cli/declaration.ts'
import type { RunKind } from './run.ts'

/** What every Operation and execution command takes. */
export const RUN_PARAMETERS = {
  modules: { type: 'ids', value: 'ID', help: "The Modules to work on; by default the task's." },
  input: {
    type: 'ids',
    value: 'RUN',
    help: 'Build on the output of these earlier runs, which ended ok in the same workspace.',
  },
  wait: {
    type: 'number',
    value: 'SECONDS',
    help: 'Wait so long for another run to leave the workspace; 0 by default.',
  },
  detach: { type: 'switch', help: 'Go on in the background, and print where the result will be.' },
  'trace-at': {
    type: 'string',
    value: 'DIR',
    help: "Make DIR the run's folder. It must lie in the workspace's folder.",
  },
  'run-id': {
    type: 'string',
    value: 'RUN',
    help: 'Take this new id, for a script that records a run before it starts it.',
  },
} as const satisfies Parameters

export type RunInput = Input<typeof RUN_PARAMETERS>

/** A run that was asked for. */
export interface Job {
  kind: RunKind
  name: string
  /** The words after `concorde`. */
  words: string
  project: Project
  input: RunInput
}
