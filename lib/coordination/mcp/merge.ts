import { readFileSync, writeFileSync } from 'node:fs'
import { Refusal } from '../../base/errors/refusal.ts'
import { isObject, jsonOrUndefined } from '../../base/json/json.ts'
import { lockFile } from '../../base/locks/holders.ts'
import { shellCommand } from '../../base/text/text.ts'
import { refusalIn, startCommand } from '../../cli/call.ts'
import { checkInput } from '../../cli/input.ts'
import { loadCommand } from '../../cli/load.ts'
import type { Call, Tool } from '../../cli/mcp/tool.ts'
import { requirePrimary } from '../../kernel/primary/lock.ts'
import { type LockedTask, withClosingLocks } from '../closing/locks.ts'
import { inspectMerge } from '../merge/blockers.ts'
import { checkWords } from '../merge/check-list.ts'
import { NO_CHANNEL, wake } from './channel.ts'
import { changing, invalidInput, projectOf } from './relay.ts'

type Request = { task: string; check: string[]; resume: boolean; abort: boolean }

export function mergeTool(channel: boolean): Tool {
  return {
    ...changing('task merge', ['task', 'checks=check', 'resume', 'abort']),
    description:
      'Start merging a delivered task into the primary branch. It answers at once; "wake" says how you learn of the end.',

    async answer(call) {
      const { parameters } = loadCommand('task merge').declaration
      const { task, check, resume, abort } = checkInput(
        call.values,
        parameters,
      ) as unknown as Request
      if ([resume, abort, check.length > 0].filter(Boolean).length > 1) {
        throw invalidInput('checks, resume and abort do not go together', 'Give one of them.')
      }
      for (const line of check) checkWords(line)
      const project = projectOf(call)
      requirePrimary(project)
      const isRecovery = resume || abort

      return withClosingLocks(
        project,
        { by: 'merge', task, wait: 0, isRecovery },
        async (locked) => {
          const { record } = locked.task
          const [blocker] =
            isRecovery || record.closed ? [] : (await inspectMerge(project, locked.task)).blockers
          if (blocker) throw blocker
          const started = await start(call, locked, { check, resume, abort }, channel)
          const command = shellCommand(['concorde', 'task', 'wait', record.id, '--merge'])
          return {
            started,
            locks: locked.heldLocks.map(({ file }) => file),
            wake: channel ? { channel } : { channel, command, explanation: NO_CHANNEL },
          }
        },
      )
    },
  }
}

/** The process inherits the locks, so they are never free in between, and are freed when it ends. */
async function start(
  call: Call,
  { project, task, heldLocks: held }: LockedTask,
  request: Omit<Request, 'task'>,
  channel: boolean,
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
      detail: `the merge failed: ${(await result).failure}`,
      remedy: 'Check that the machine has free memory, then merge again.',
    })
  }
  child.disconnect()
  for (const lock of held) lock.handOver()
  child.unref()
  if (channel) {
    child.on('exit', (status) => {
      const meta = { task: id, exit_code: String(status) }
      void wake(call, 'merge_ended', `The merge of ${id} ${endingIn(output)}`, meta)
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

function endingIn(file: string): string {
  const output = jsonOrUndefined(readFileSync(file, 'utf8'))
  if (!isObject(output)) return 'was killed. See how it stands with task_show.'
  const error = refusalIn(output)
  if (error) return `failed with ${error.code}: ${error.message} (the whole chain is in ${file})`
  return `${output.abort ? 'is undone' : 'is done'}. Warnings: ${JSON.stringify(output.warnings)}`
}
