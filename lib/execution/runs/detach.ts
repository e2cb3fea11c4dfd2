import { once } from 'node:events'
import { mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { DetachedRun } from '#schemas/run-reply'
import { Refusal, usageError } from '../../base/errors/refusal.ts'
import { stateFolder } from '../../base/project/state-folders.ts'
import { type CommandName, startCommand } from '../../cli/call.ts'
import type { Reply } from '../../cli/declaration.ts'
import { errorMessages } from '../../cli/errors.ts'
import { readBinding } from '../../kernel/records/binding.ts'
import { chooseRunFolder } from './folder.ts'
import type { RunRequest } from './parameters.ts'
import { chooseRunId } from './run-id.ts'

/** `--detach`: starts the same command in the background, and returns once its run is recorded. */
export async function startDetached(request: RunRequest): Promise<Reply> {
  const { kind, name, commandName, input } = request
  const { project } = request.context
  if (Object.values(input).includes('-')) {
    throw usageError('a detached run has no standard input', 'Name a file in place of "-".')
  }
  const id = chooseRunId(request)
  const trace = chooseRunFolder(request, id, readBinding(project.root))
  const lobby = join(stateFolder(project, 'lobby'), id)
  mkdirSync(lobby, { recursive: true })
  const log = join(lobby, 'host.out')
  const flags = { ...input, detach: false, stdin: false, jq: undefined, 'run-id': id }
  const { child, result } = await startCommand(commandName as CommandName, flags as object, {
    stdout: log,
    stderr: log,
  })
  // The message of a very short run may arrive after its exit, but always before the channel
  // closes.
  const hasStarted = await Promise.race([
    once(child, 'message').then(() => true),
    (child.pid ? once(child, 'disconnect') : result).then(() => false),
  ])
  child.unref()

  const output: DetachedRun = {
    run_id: id,
    kind,
    name,
    host_pid: child.pid ?? 0,
    trace,
    progress: join(trace, 'status.json'),
    result: join(trace, 'result.json'),
    lobby,
  }
  if (hasStarted) return { output }
  const error = neverStarted(lobby).toLink({ level: kind, actor: `concorde ${commandName}` })
  return { output: { ...output, error }, ...errorMessages([error]), exitCode: 1 }
}

function neverStarted(lobby: string): Refusal {
  const printed = readFileSync(join(lobby, 'host.out'), 'utf8').trim().slice(-2000)
  return new Refusal({
    code: 'detach_failed',
    reason: 'environment',
    detail: `the run's process ended before the run began: ${printed || 'it was killed'}`,
    remedy: 'Run the command without --detach to see why.',
  })
}
