import type { TaskRecord } from '#schemas/task'
import { formatCommitMessage } from '../../base/git/message.ts'
import { taskTrailer } from '../closing/write-records.ts'

export function mergeMessage(root: string, { id, branch }: TaskRecord, delivery: string): string {
  const subject = `Merge branch '${branch}' at ${delivery}`
  return formatCommitMessage(root, { subject, trailers: [taskTrailer(id)] })
}
