/** Tasks for people to read. */
import type { Report, TaskRecord } from '#schemas/task'
import type { ChangedFile, TaskDiff } from '#schemas/task-diff'
import type { TaskShown } from '#schemas/task-shown'
import { indent } from '../../base/chain-text.ts'
import { count } from '../../base/text.ts'
import { paint } from '../../cli/colour.ts'

const LONGEST_GOAL = 72

export function listText(records: TaskRecord[]): string {
  if (records.length === 0) return 'No tasks.\n'
  const rows = records.map(({ id, closed, state, modules, reports, goal }) => [
    closed?.history ?? id,
    state,
    modules.join(','),
    String(reports.filter(({ answer }) => !answer).length || '-'),
    shortened(goal),
  ])
  return `${table([['TASK', 'STATE', 'MODULES', 'UNANSWERED', 'GOAL'], ...rows])}\n`
}

export function shownText(shown: TaskShown): string {
  const { record, runs, deliveries, sessions, escalations, busy } = shown
  const { id, state, closed, merging } = record
  const facts = Object.entries({
    Modules: record.modules.join(', '),
    Branch: `${record.branch}, from ${short(record.base_commit)}`,
    Worktree: !closed?.worktree_removed && record.worktree,
    Main: record.main,
    Resolves: record.resolves.join(', '),
    Busy: busy && `${busy.holder} (pid ${busy.pid}, since ${busy.since})`,
    Merging: merging && `${short(merging.checked)} into ${merging.branch}, since ${merging.since}`,
    Ended: closed && `${closed.outcome} at ${closed.at}${closed.note ? `: ${closed.note}` : ''}`,
    Log: shown.decision_log,
  }).flatMap(([label, value]) => (value ? [[label, value]] : []))
  return sections([
    [`${closed?.history ?? id}: ${state}`, `${printable(record.goal)}\n\n${table(facts)}`],
    ['Runs', table(runs.map(({ run_id, name, status }) => [run_id, name, status]))],
    ['Deliveries', table(deliveries.map((each) => [short(each.commit), ...each.mismatches]))],
    ['Sessions', table(sessions.map((each) => [each.id, each.name ?? '', each.started_at]))],
    [
      'Escalations',
      table(
        escalations.map(({ number, by, error }) => [`${number}`, by, error.code, error.detail]),
      ),
    ],
    ['Reports', record.reports.map(reportText).join('\n')],
  ])
}

export function diffText({ task, base, modules, unowned }: TaskDiff): string {
  const paths = [...modules.flatMap(({ files }) => files), ...unowned].map(({ path }) => path)
  const summary = `${task}: ${count(new Set(paths).size, 'file')} changed since ${short(base)}\n`
  const groups = modules.map(
    ({ module, in_task, files }): Section => [
      in_task ? module : `${module} (not a Module of this task)`,
      table(files.map(fileRow)),
    ],
  )
  const body = sections([...groups, ['No Module', table(unowned.map(fileRow))]])
  return body ? `${summary}\n${body}` : summary
}

export function warningsText(warnings: string[]): string {
  return warnings.map((warning) => `warning: ${warning}`).join('\n')
}

type Section = [heading: string, body: string]

function sections(all: Section[]): string {
  return all
    .filter(([, body]) => body !== '')
    .map(([heading, body]) => `${paint('bold', heading)}\n${indent(body)}\n`)
    .join('\n')
}

function reportText({ number, at, text, answer }: Report): string {
  const reply = answer
    ? `Answer by ${answer.by}, ${answer.at}\n${indent(printable(answer.text))}`
    : paint('yellow', 'Not answered')
  return `Report ${number}, ${at}\n${indent(printable(text))}\n${reply}`
}

function fileRow({ change, path, added, deleted }: ChangedFile): string[] {
  return [change, path, added === null ? '' : `+${added} -${deleted}`]
}

function table(rows: string[][]): string {
  const cells = rows.map((row) => row.map(oneLine))
  const widths = cells[0]?.map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  )
  const padded = (cell: string, column: number) => cell.padEnd(widths?.[column] ?? 0)
  return cells.map((row) => row.map(padded).join('  ').trimEnd()).join('\n')
}

/** Without the control characters that a terminal would obey. */
function printable(text: string): string {
  return text
    .trim()
    .replaceAll('\r\n', '\n')
    .replace(/[^\P{Cc}\n\t]/gu, '\ufffd')
}

function oneLine(text: string): string {
  return printable(text).replace(/\s*[\n\t]\s*/g, ' ')
}

function shortened(goal: string): string {
  const characters = [...oneLine(goal)]
  const rest = characters.length > LONGEST_GOAL ? '…' : ''
  return characters.slice(0, LONGEST_GOAL).join('') + rest
}

function short(commit: string): string {
  return commit.slice(0, 12)
}
