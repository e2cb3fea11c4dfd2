import { Refusal } from '../../base/errors/refusal.ts'

const LONGEST_NAME = 48
const NAME = /^[a-z0-9][a-z0-9-]{0,47}$/

export function isTaskName(id: string): boolean {
  return NAME.test(id)
}

/** A task's name is also a branch's and a folder's, on any file system. */
export function requireTaskName(id: string): void {
  if (isTaskName(id)) return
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
