/** `task merge` as an MCP tool, which answers at once and merges in the background. */
import { readFileSync, writeFileSync } from 'node:fs'
import { Refusal, usageError } from '../../base/errors/refusal.ts'
import { isObject, jsonOrUndefined } from '../../base/json/json.ts'
import { lockFile } from '../../base/locks/holders.ts'
import type { Project } from '../../base/project/project.ts'
import { shellCommand } from '../../base/text/text.ts'
import { refusalIn, startCommand } from '../../cli/call.ts'
import type { McpClient } from '../../cli/context.ts'
import { requirePrimary } from '../../kernel/primary/lock.ts'
import { type LockedTask, withClosingLocks } from '../closing/locks.ts'
import { inspectMerge } from '../merge/blockers.ts'
import { parseCheckCommand } from '../merge/check-list.ts'
import { hasChannel, NO_CHANNEL, wakeSession } from './channel.ts'

interface MergeRequest {
  task: string
  check: string[]
  into?: string
  resume: boolean
  abort: boolean
}

export async function startMerge(project: Project, request: MergeRequest, client: McpClient) {
  const { task, check, into, resume, abort } = request
  if ([resume, abort, check.length > 0 || into].filter(Boolean).length > 1) {
    throw usageError(
      '"resume" and "abort" cannot be combined with each other, "checks" or "into"',
      'Give only one of them.',
    )
  }
  for (const line of check) parseCheckCommand(line)
  requirePrimary(project)
  const isRecovery = resume || abort
  const channel = hasChannel(client)

  return withClosingLocks(project, { by: 'merge', task, wait: 0, isRecovery }, async (locked) => {
    const { record } = locked.task
    const [blocker] =
      isRecovery || record.closed
        ? []
        : (await inspectMerge(project, locked.task, { into, isDryRun: true })).blockers
    if (blocker) throw blocker
    const started = await startProcess(
      locked,
      { check, into, resume, abort },
      channel ? client : undefined,
    )
    const command = shellCommand(['concorde', 'task', 'wait', record.id, '--merge'])
    return {
      started,
      locks: locked.heldLocks.map(({ file }) => file),
      wake: channel ? { channel } : { channel, command, explanation: NO_CHANNEL },
    }
  })
}

/** The process inherits the locks, so they are never free in between, and are freed when it ends. */
async function startProcess(
  { project, task, heldLocks: held }: LockedTask,
  request: Omit<MergeRequest, 'task'>,
  clientToWake: McpClient | undefined,
) {
  const { id } = task.record
  // Beside the attempt's lock, since the task's own folder moves when the merge succeeds.
  const beside = (ending: string) => lockFile(project, `attempts/${id}`).replace(/lock$/, ending)
  const [output, messages] = [beside('json'), beside('log')]
  for (const file of [output, messages]) writeFileSync(file, '')
  const background = { cwd: project.root, stdout: output, stderr: messages, locks: held }
  const { child, result } = await startCommand('task merge', { ...request, task: id }, background)
  if (child.pid === undefined) {
    throw new Refusal({
      code: 'start_failed',
      reason: 'environment',
      detail: `the merge could not be started: ${(await result).failure}`,
      remedy: 'Check that the machine has free memory, then merge again.',
    })
  }
  child.disconnect()
  for (const lock of held) lock.handOver()
  child.unref()
  if (clientToWake) {
    child.on('exit', (status) => {
      const meta = { task: id, exit_code: String(status) }
      void wakeSession(
        clientToWake,
        'merge_ended',
        `The merge of ${id} ${describeOutcome(output)}`,
        meta,
      )
    })
  }
  const flags = [
    ...(request.resume ? ['--resume'] : []),
    ...(request.abort ? ['--abort'] : []),
    ...request.check.map((line) => `--check=${line}`),
  ]
  const command = shellCommand(['concorde', 'task', 'merge', id, ...flags])
  return { command, pid: child.pid, output, messages }
}

function describeOutcome(file: string): string {
  const output = jsonOrUndefined(readFileSync(file, 'utf8'))
  if (!isObject(output)) return 'was killed. Call task_show to see its state.'
  const error = refusalIn(output)
  if (error) return `failed with ${error.code}: ${error.message} (the whole chain is in ${file})`
  return `${output.abort ? 'is undone' : 'is done'}. Warnings: ${JSON.stringify(output.warnings)}`
}
