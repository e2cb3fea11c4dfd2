import type { Binding } from '#schemas/binding'
import { type Command, command } from '../../cli/command.ts'
import type { Input, Parameters } from '../../cli/declaration.ts'
import { detach } from './detach.ts'
import { host } from './host.ts'
import { RUN_PARAMETERS, type RunInput } from './parameters.ts'
import type { Run, RunKind } from './run.ts'

export { Blocked } from './ending.ts'

export interface Script<Declared extends Parameters> {
  name: string
  summary: string
  parameters: Declared
  /** Does the work in the workspace and gives the run's summary, or throws why it could not. */
  steps(input: Input<Declared>, run: Run, binding: Binding): Promise<string>
}

/** Makes `concorde run NAME` of an Operation's steps: one run at a time, and always one result. */
export function operation<const Declared extends Parameters>(script: Script<Declared>): Command {
  return runCommand('operation', `run ${script.name}`, script)
}

/** The same for steps that need no worker. They are `concorde NAME`. */
export function executionCommand<const Declared extends Parameters>(
  script: Script<Declared>,
): Command {
  return runCommand('command', script.name, script)
}

function runCommand<Declared extends Parameters>(
  kind: RunKind,
  words: string,
  { name, summary, parameters, steps }: Script<Declared>,
): Command {
  return command({
    name: words,
    part: 'method',
    summary,
    parameters: { ...parameters, ...RUN_PARAMETERS },
    result: 'run-reply',

    run(given, { project }) {
      const input = given as Input<Declared> & RunInput
      const job = { kind, name, words, project, input }
      return input.detach ? detach(job) : host(job, (run, binding) => steps(input, run, binding))
    },
  })
}
