import type { Binding } from '#schemas/binding'
import { chainText } from '../../base/chain-text.ts'
import { asRefusal, evidence, Refusal } from '../../base/errors.ts'
import { type Command, command } from '../../cli/command.ts'
import type { Input, Parameters } from '../../cli/declaration.ts'
import { lock } from '../../kernel/locks.ts'
import { newRunId } from '../../kernel/records.ts'
import { admit } from './admission.ts'
import { Run, type RunEnd } from './run.ts'

/** Thrown by a step to end its run as `blocked`: nothing is broken, but a decision is needed. */
export class Blocked extends Refusal {}

export interface Operation<Declared extends Parameters> {
  name: string
  summary: string
  parameters: Declared
  /** Does the work in the workspace and gives the run's summary, or throws why it could not. */
  steps(input: Input<Declared>, run: Run, binding: Binding): Promise<string>
}

const RUN_PARAMETERS = {
  modules: { type: 'ids', value: 'ID', help: "The Modules to work on; by default the task's." },
  wait: {
    type: 'number',
    value: 'SECONDS',
    help: 'Wait so long for another run to leave the workspace; 0 by default.',
  },
} as const satisfies Parameters

/** Makes `concorde run NAME` of an Operation's steps: one run at a time, and always one result. */
export function operation<const Declared extends Parameters>(
  declared: Operation<Declared>,
): Command {
  const { name, summary, parameters } = declared
  return command({
    name: `run ${name}`,
    part: 'method',
    summary,
    parameters: { ...parameters, ...RUN_PARAMETERS },
    result: 'run-result',

    async run(input, { project }) {
      const { modules, wait = 0 } = input as Input<typeof RUN_PARAMETERS>
      const id = newRunId(name)
      // Held for the life of the run, so that a run without a result and without it is known to be lost.
      using _running = await lock(project, `runs/${id}`, {
        holder: `concorde run ${name}`,
        waitSeconds: 0,
        busy: 'run_busy',
      })
      const run = new Run(project, id, name)
      const admission = await admit(run, modules, wait).catch(asRefusal)
      if (admission instanceof Refusal) return reply(run, refused(run, admission))

      using _workspace = admission
      const steps = declared.steps(input as Input<Declared>, run, admission.binding)
      return reply(
        run,
        await steps.then((words): RunEnd => ({ status: 'ok', summary: words }), failed),
      )
    },
  })
}

function refused(run: Run, cause: Refusal): RunEnd {
  if (cause.code === 'cancelled') return failed(cause)
  const { reason, remedy } = cause.fields
  run.evidence.push(evidence('refused', cause.code, cause.message))
  const detail = `the run was refused before its first step (${cause.code})`
  return failed(new Refusal({ code: 'refused', reason, detail, remedy, causes: [cause] }))
}

function failed(error: unknown): RunEnd {
  if (error instanceof Refusal)
    return { status: error instanceof Blocked ? 'blocked' : 'failed', refusal: error }
  return {
    status: 'failed',
    refusal: new Refusal({ ...asRefusal(error).fields, code: 'host_error' }),
  }
}

function reply(run: Run, end: RunEnd) {
  const output = run.finish(end)
  return output.error ? { output, message: chainText(output.error), exitCode: 1 } : { output }
}
