import type { Binding } from '#schemas/binding'
import { Refusal } from '../../base/errors/refusal.ts'
import type { Part } from '../../base/parts.ts'
import { type Command, command } from '../../cli/command.ts'
import type { Input, Parameters } from '../../cli/declaration.ts'
import { startDetached } from './detach.ts'
import { executeDryRun } from './dry-run.ts'
import { executeRun, type Steps } from './execute.ts'
import { OPERATION_PARAMETERS, RUN_PARAMETERS, type RunInput } from './parameters.ts'
import type { Run, RunKind } from './run.ts'

export { Blocked } from './outcome.ts'

interface RunDeclaration<Declared extends Parameters, MayBeUnbound extends boolean> {
  name: string
  part: Part
  summary: string
  parameters: Declared
  /** True if it changes nothing. Outside a task it then runs on a checkout of the last commit. */
  mayBeUnbound?: MayBeUnbound
  /** Refuses flags that do not go together, before any run is made. */
  check?(input: Input<Declared>): void
  /**
   * Does the work and returns the run's summary, or throws a Refusal. `binding` is the worktree's
   * .concorde/workspace.json: the task's goal, Modules and base commit. Its `workspace` is the task's id.
   */
  steps(
    input: Input<Declared> & RunInput,
    run: Run,
    binding: MayBeUnbound extends true ? Binding | undefined : Binding,
  ): Promise<string>
  /** Gives the remedy of an error that `steps` throws, in place of the error's own. */
  chooseRemedy?(refusal: Refusal, run: Run): string
}

/**
 * Declares `concorde run NAME`. A workspace takes one run at a time, and every run saves a result.
 */
export function operation<const Declared extends Parameters, MayBeUnbound extends boolean = false>(
  declaration: RunDeclaration<Declared, MayBeUnbound> & { workers: string[] },
): Command {
  return declareRunCommand(
    'operation',
    `run ${declaration.name}`,
    declaration,
    OPERATION_PARAMETERS,
  )
}

/** Declares `concorde NAME`, which is recorded as a run but launches no worker. */
export function executionCommand<const Declared extends Parameters>(
  declaration: RunDeclaration<Declared, false>,
): Command {
  return declareRunCommand('command', declaration.name, declaration, {})
}

function declareRunCommand<Declared extends Parameters>(
  kind: RunKind,
  commandName: string,
  declaration: RunDeclaration<Declared, boolean> & { workers?: string[] },
  extraParameters: Parameters,
): Command {
  const { name, part, summary, workers, parameters, mayBeUnbound = false } = declaration
  return command({
    name: commandName,
    part,
    summary,
    workers,
    parameters: { ...parameters, ...RUN_PARAMETERS, ...extraParameters },
    result: 'run-reply',
    remembersAnswers: true,

    run(given, context) {
      const input = given as Input<Declared> & RunInput
      declaration.check?.(input)
      const request = { kind, name, commandName, mayBeUnbound, context, input }
      const steps: Steps = (run) =>
        declaration.steps(input, run, run.binding).catch((error) => {
          if (error instanceof Refusal && declaration.chooseRemedy) {
            error.fields.remedy = declaration.chooseRemedy(error, run)
          }
          throw error
        })
      if (input['dry-run']) return executeDryRun(request, steps)
      return input.detach ? startDetached(request) : executeRun(request, steps)
    },
  })
}
