import { cpSync } from 'node:fs'
import { reportIssue } from '../support/issues.js'
import { completing } from '../support/tasks.js'
import { keyOf, projectOfCode } from './generate.js'

const OPEN_TASKS = 20

/** The small project with 20 open tasks, half of them at work, and `size` ended tasks and Issues. */
export function projectOfRecords(owner, size) {
  const project = projectOfCode(owner, 30)
  const module = `module.${keyOf(0)}`
  const open = (name) =>
    project.concorde(['task', 'open', name, '--goal', 'Work', '--modules', module]).json.record

  open('ended')
  project.concorde(['task', 'report', 'ended', '--text', 'It is done. '.repeat(20)])
  project.concorde(completing('ended'))
  const evidence = [{ path: '.gitignore', description: 'Here.' }]
  const description = 'It is wrong in this way. '.repeat(20)
  const id = reportIssue(project, 'first', { owner_target_id: module, evidence, description })
  const issue = project.read(`.concorde/issues/${id}.md`)

  // The others are copies: making each for real would take minutes, and read back no differently.
  for (let number = 1; number < size; number++) {
    const folder = `.concorde/history/ended-${number}`
    cpSync(project.path('.concorde/history/ended'), project.path(folder), { recursive: true })
    project.editJson(`${folder}/task.json`, (record) => {
      record.id = `ended-${number}`
    })
    const copy = `I-${number.toString(16).padStart(32, '0')}`
    project.write({ [`.concorde/issues/${copy}.md`]: issue.replaceAll(id, copy) })
  }
  project.commit().git('gc', '--quiet')
  for (let number = 0; number < OPEN_TASKS; number++) {
    const task = project.at(open(`open-${number}`).worktree)
    if (number % 2 === 1) task.write({ 'work.txt': '' }).commit()
  }
  return project
}
