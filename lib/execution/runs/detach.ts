import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, mkdirSync, openSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { DetachedRun } from '#schemas/run-reply'
import { Refusal, usageError } from '../../base/errors/refusal.ts'
import { chainText } from '../../base/errors/text.ts'
import { bundlePath, installedFile } from '../../base/installation/installation.ts'
import { stateFolder } from '../../base/project/state-folders.ts'
import type { Reply } from '../../cli/declaration.ts'
import { readBinding } from '../../kernel/records/binding.ts'
import { folderFor } from './folder.ts'
import { runIdOf } from './identity.ts'
import type { Job } from './parameters.ts'

/** Starts the same command in a session of its own, and answers once its run is on record. */
export async function detach(job: Job): Promise<Reply> {
  const { kind, name, words, project, input } = job
  if (Object.values(input).includes('-')) {
    throw usageError('a detached run has no standard input', 'Name a file in place of "-".')
  }
  const id = runIdOf(job)
  const trace = folderFor(job, id, readBinding(project.root))
  const lobby = join(stateFolder(project, 'lobby'), id)
  mkdirSync(lobby, { recursive: true })
  const log = openSync(join(lobby, 'host.out'), 'a')
  const child = spawn(process.execPath, [installedFile(bundlePath(words)), '--stdin'], {
    stdio: ['pipe', log, log, 'ipc'],
    detached: true,
  })
  closeSync(log)
  const parameters = { ...input, detach: false, stdin: false, jq: undefined, 'run-id': id }
  child.stdin?.on('error', () => {}).end(JSON.stringify(parameters))
  const [word] = await Promise.race([once(child, 'message'), once(child, 'close')])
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
  if (word === STARTED) return { output }
  const error = neverStarted(lobby).toLink({ level: kind, actor: `concorde ${words}` })
  return { output: { ...output, error }, message: chainText(error), exitCode: 1 }
}

const STARTED = 'started'

/** Tells the process that detached us, if there is one, that it may go. */
export function announceStart(): void {
  process.send?.(STARTED, () => process.connected && process.disconnect())
}

function neverStarted(lobby: string): Refusal {
  const words = readFileSync(join(lobby, 'host.out'), 'utf8').trim().slice(-2000)
  return new Refusal({
    code: 'detach_failed',
    reason: 'environment',
    detail: `the run's process ended before the run began: ${words || 'it was killed'}`,
    remedy: 'Run the command without --detach to see why.',
  })
}
