import type { Binding } from '#schemas/binding'
import type { Part } from '../../base/parts.ts'
import { type Command, command } from '../../cli/command.ts'
import type { Input, Parameters } from '../../cli/declaration.ts'
import { detach } from './detach.ts'
import { rehearse } from './dry-run.ts'
import { host, type Steps } from './host.ts'
import { DRY_RUN_PARAMETER, RUN_PARAMETERS, type RunInput } from './parameters.ts'
import type { Run, RunKind } from './run.ts'

export { Blocked } from './ending.ts'

interface Script<Declared extends Parameters, MayBeUnbound extends boolean> {
  name: string
  part: Part
  summary: string
  parameters: Declared
  /** It changes nothing, so outside a task it may run on a checkout of the last commit. */
  mayBeUnbound?: MayBeUnbound
  /** Refuses flags that do not go together, before any run is made. */
  check?(input: Input<Declared>): void
  /** Does the work in the workspace and gives the run's summary, or throws why it could not. */
  steps(
    input: Input<Declared>,
    run: Run,
    binding: MayBeUnbound extends true ? Binding | undefined : Binding,
  ): Promise<string>
}

/** Makes `concorde run NAME` of an Operation's steps: one run at a time, and always one result. */
export function operation<const Declared extends Parameters, MayBeUnbound extends boolean = false>(
  script: Script<Declared, MayBeUnbound> & { workers: string[] },
): Command {
  return runCommand('operation', `run ${script.name}`, script, DRY_RUN_PARAMETER)
}

/** The same for steps that need no worker. They are `concorde NAME`. */
export function executionCommand<const Declared extends Parameters>(
  script: Script<Declared, false>,
): Command {
  return runCommand('command', script.name, script, {})
}

function runCommand<Declared extends Parameters>(
  kind: RunKind,
  words: string,
  script: Script<Declared, boolean> & { workers?: string[] },
  ofItsKind: Parameters,
): Command {
  const { name, part, summary, workers, parameters, mayBeUnbound = false } = script
  return command({
    name: words,
    part,
    summary,
    workers,
    parameters: { ...parameters, ...RUN_PARAMETERS, ...ofItsKind },
    result: 'run-reply',

    run(given, context) {
      const input = given as Input<Declared> & RunInput
      script.check?.(input)
      const job = { kind, name, words, mayBeUnbound, context, input }
      const steps: Steps = (run) => script.steps(input, run, run.binding)
      if (input['dry-run']) return rehearse(job, steps)
      return input.detach ? detach(job) : host(job, steps)
    },
  })
}
