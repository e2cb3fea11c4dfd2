import { join } from 'node:path'
import escalationShape, { type Escalation } from '#schemas/escalation'
import { Refusal } from '../../base/errors/refusal.ts'
import { damagedFile } from '../../base/files/stored.ts'
import { count } from '../../base/text/text.ts'
import { Trace } from '../../kernel/records/trace.ts'
import type { Task } from './record.ts'

/** Reads the escalations from the task's trace node, oldest first. */
export function readEscalations({ folder }: Task): Escalation[] {
  const escalations = Trace.read(folder)?.data.escalations ?? []
  if (Array.isArray(escalations) && escalations.every((each) => escalationShape(each))) {
    return escalations
  }
  const detail = 'content.data.escalations is not a list of {number, at, by, error}'
  throw damagedFile(join(folder, 'trace.json'), detail)
}

export function requireEscalation(task: Task, number: string): Escalation {
  const escalations = readEscalations(task)
  const escalation = escalations.find((each) => each.number === Number(number))
  if (escalation) return escalation
  const { id } = task.record
  throw new Refusal({
    code: 'unknown_escalation',
    detail: `the task ${id} has ${count(escalations.length, 'escalation')}, and none is number ${number}`,
    remedy: `See their numbers with: concorde task show ${id} --format text`,
  })
}
