/** Lays the status out on one screen. */
import type { KeptWork } from '#schemas/kept-work'
import type { ActiveRun, ProjectStatus, SpecStatus } from '#schemas/status'
import { formatBytes } from '../../base/files/sizes.ts'
import { count, singleSpaced } from '../../base/text/text.ts'
import { asText, oneLine, table } from '../../cli/text/layout.ts'
import { wrap } from '../../cli/usage.ts'
import { shortenPath } from './commands.ts'

const WIDTH = 80
const DAY = 24 * 60 * 60 * 1000

/** One line of the 24 stays free for the shell's prompt. */
const HEIGHT = 23

interface Section {
  heading: string
  /** The lines of each item. */
  items: string[][]
  /** How many items there are, where `items` does not hold them all. */
  total?: number
  /** The command that lists every item. */
  listAll: string
}

export function formatStatus(status: ProjectStatus): string {
  const { focus, tasks, running, kept, specs, problems, next } = status
  const sections: Section[] = [
    ...(tasks.length > 0 ? [taskSection(status)] : []),
    ...(running.length > 0 ? [runningSection(running)] : []),
    ...(kept.length > 0 ? [keptSection(kept)] : []),
    ...(specs ? [specSection(specs)] : []),
    ...(problems.length > 0 ? [problemSection(problems)] : []),
  ]
  const noTasks = status.set_up ? 'No open tasks' : 'Concorde is not set up here'
  const top = [
    // In a task's worktree, the list of tasks marks the one that is the focus.
    ...(focus && !focus.task
      ? [truncate(`Focus: ${[...focus.modules, ...focus.allow].join(', ')}`)]
      : []),
    ...(tasks.length > 0 ? [] : [noTasks]),
  ]
  const reason = wrap(`Next: ${next.reason}`.split(' '), WIDTH).slice(0, 2).map(truncate)
  const bottom = ['', ...reason, `  ${next.command}`]
  return asText([
    ...top,
    ...fitSections(sections, HEIGHT - heightOf([...top, ...bottom])),
    ...bottom,
  ])
}

/** Leaves out the last item of the tallest section, until all fit. */
function fitSections(sections: Section[], height: number): string[] {
  const shown = sections.map((section) => ({
    section,
    length: Math.min(section.items.length, height),
  }))
  const layOut = ({
    section: { heading, items, total = items.length, listAll },
    length,
  }: (typeof shown)[number]) => [
    heading,
    ...items.slice(0, length).flat(),
    ...(total > length ? [`  ${total - length} more: ${listAll}`] : []),
  ]
  while (heightOf(shown.flatMap(layOut)) > height) {
    const [tallest] = shown
      .filter(({ length }) => length > 0)
      .sort((left, right) => heightOf(layOut(right)) - heightOf(layOut(left)))
    if (!tallest) break
    tallest.length--
  }
  return shown.flatMap(layOut)
}

function taskSection({ tasks, current_task }: ProjectStatus): Section {
  const rows = tasks
    .slice(0, HEIGHT)
    .map(({ id, waits_for, detail }) => [
      `${id === current_task ? '*' : ' '} ${id}`,
      `waits for ${waits_for}`,
      singleSpaced(detail),
    ])
  return {
    heading: count(tasks.length, 'open task') + (current_task ? ' (* is this worktree)' : ''),
    items: table(rows).map((row) => [truncate(row)]),
    total: tasks.length,
    listAll: 'concorde task list --format text',
  }
}

function runningSection(running: ActiveRun[]): Section {
  const rows = running.map(({ name, task, started_at, workers, step, action }) => [
    `  ${task ?? '(no task)'}`,
    name,
    `for ${Math.floor((Date.now() - Date.parse(started_at)) / 60_000)} min`,
    [workers > 0 && count(workers, 'worker'), action ?? step].filter(Boolean).join(': '),
  ])
  const items = table(rows).map((row) => [truncate(row)])
  return { heading: 'Running', items, listAll: 'concorde status --jq .running' }
}

function keptSection(kept: KeptWork[]): Section {
  const items = kept.map(({ id, kind, task, run_id, code, paths, bytes, kept_at }) => {
    const days = Math.floor((Date.now() - Date.parse(kept_at)) / DAY)
    const facts = [
      bytes === null ? kind : formatBytes(bytes),
      days > 0 ? `${count(days, 'day')} old` : 'today',
      kind === 'run' && task,
      code,
    ]
    // A path is never cut, so that it can be copied.
    const places = paths.map((path) => `    ${kind === 'commits' ? path : shortenPath(path)}`)
    return [truncate(`  ${id ?? run_id}  ${facts.filter(Boolean).join(', ')}`), ...places]
  })
  const heading = 'Kept work (to delete it: concorde trace prune --discard ID)'
  return { heading, items, listAll: 'concorde status --jq .kept' }
}

function specSection({ errors, warnings, findings }: SpecStatus): Section {
  const total = errors + warnings
  const counts = `${count(errors, 'error')}, ${count(warnings, 'warning')}`
  return {
    heading: `Specs: ${total === 0 ? 'valid' : counts}`,
    items: findings.slice(0, 3).map(({ source, message }) => [truncate(`  ${source}: ${message}`)]),
    total,
    listAll: 'concorde spec-validation --format text',
  }
}

function problemSection(problems: string[]): Section {
  const items = problems.map((problem) => [`  ${problem.replaceAll(`${process.cwd()}/`, '')}`])
  return { heading: 'Could not be read', items, listAll: 'concorde status --jq .problems' }
}

function truncate(line: string): string {
  const characters = [...oneLine(line)]
  return characters.length > WIDTH ? `${characters.slice(0, WIDTH - 1).join('')}…` : line
}

/** A line that is too long takes several on the screen. */
function heightOf(lines: string[]): number {
  return lines.reduce((sum, { length }) => sum + Math.max(1, Math.ceil(length / WIDTH)), 0)
}
