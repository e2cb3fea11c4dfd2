/**
 * A task session's reports, and the main agent's answers. The log is written before the record, so
 * that a command which fails to write the log can be repeated.
 */
import type { Report } from '#schemas/task'
import { Refusal } from '../../base/errors/refusal.ts'
import { count } from '../../base/text/text.ts'
import { appendToLog, quoted } from './decision-log.ts'
import { requireEscalation } from './escalations.ts'
import { saveTask, type Task } from './record.ts'

export function addReport(task: Task, at: string, text: string, cited: string[]): Report {
  const { reports, main } = task.record
  const escalations = [...new Set(cited.map((each) => requireEscalation(task, each).number))]
  const report = { number: reports.length + 1, at, main, text, escalations, answer: null }
  const heading = `Report ${report.number} to the main agent (${main ?? 'no session named'})`
  const carried = escalations.length > 0 ? `\n\nEscalations: ${escalations.join(', ')}` : ''
  appendToLog(task, heading, at, quoted(text) + carried)
  saveTask(task, { reports: [...reports, report] })
  return report
}

export function answerReports(task: Task, at: string, text: string, numbers: string[]): Report[] {
  const answered = [...new Set(numbers.map((number) => requireUnansweredReport(task, number)))]
  const named = answered.map(({ number }) => number).join(', ')
  appendToLog(task, `Answer to report(s) ${named} of the task session`, at, quoted(text))
  for (const report of answered) report.answer = { at, text, by: 'main-agent' }
  saveTask(task, {})
  return answered
}

function requireUnansweredReport({ record: { id, reports } }: Task, number: string): Report {
  const report = reports.find((each) => each.number === Number(number))
  if (!report) {
    throw new Refusal({
      code: 'unknown_report',
      detail: `the task ${id} has ${count(reports.length, 'report')}, and none is number ${number}`,
      remedy: `See their numbers with: concorde task show ${id} --format text`,
    })
  }
  if (!report.answer) return report
  throw new Refusal({
    code: 'already_answered',
    detail: `report ${number} was already answered at ${report.answer.at}`,
    remedy: `Leave it out. To add to the answer, use: concorde task log ${id} --text TEXT`,
  })
}
