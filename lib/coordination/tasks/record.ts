import { join } from 'node:path'
import taskShape, { type TaskRecord } from '#schemas/task'
import { Refusal } from '../../base/errors.ts'
import { listIfPresent, readIfPresent } from '../../base/files.ts'
import type { Project } from '../../base/project.ts'
import { parseShaped } from '../../base/shape.ts'
import { didYouMean } from '../../base/suggest.ts'
import { listed } from '../../base/text.ts'
import { statePath } from '../../kernel/records.ts'

const LONGEST_NAME = 48
const NAME = /^[a-z0-9][a-z0-9-]{0,47}$/

/** Where a current task keeps its records. */
export function taskPaths(project: Project, id: string) {
  const folder = join(statePath(project, 'tasks'), id)
  return {
    folder,
    record: join(folder, 'task.json'),
    decisionLog: join(folder, 'decisions.md'),
    workspace: join(folder, 'workspace'),
  }
}

/** A task's name is also a branch's and a folder's, on any file system. */
export function requireTaskName(id: string): void {
  if (NAME.test(id)) return
  const words = id
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z0-9]+/g)
  const usable =
    words?.join('-').slice(0, LONGEST_NAME) ?? `task-${new Date().toISOString().slice(0, 10)}`
  throw new Refusal({
    code: 'invalid_task_id',
    detail: `"${id}" cannot name a task: a name has 1 to ${LONGEST_NAME} of a-z, 0-9 and "-", and does not start with "-"`,
    remedy: `Name it ${usable}, for example. The goal may be in any language.`,
  })
}

export function readTask(project: Project, id: string): TaskRecord {
  const { record } = taskPaths(project, id)
  const bytes = NAME.test(id) ? readIfPresent(record) : undefined
  if (bytes) return parseShaped(bytes, record, taskShape, 'record_unreadable').value
  const known = listIfPresent(statePath(project, 'tasks'))
    .map(({ name }) => name)
    .filter((name) => NAME.test(name))
  const others =
    known.length > 0 ? `The tasks are: ${listed(known)}.` : 'Open one with: concorde task open'
  throw new Refusal({
    code: 'unknown_task',
    detail: `there is no task "${id}"`,
    remedy: didYouMean(id, known) + others,
  })
}
