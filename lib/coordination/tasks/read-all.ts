import { existsSync } from 'node:fs'
import { asRefusal } from '../../base/errors/refusal.ts'
import type { Project } from '../../base/project/project.ts'
import { recordFolders } from '../../base/project/state-folders.ts'
import { readTask, type Task } from './record.ts'
import { isBeingOpened } from './unfinished-open.ts'

/** Reads the current tasks or the ended ones, with a message for each that cannot be read. */
export function readAllTasks(project: Project, kind: 'tasks' | 'history') {
  const tasks: Task[] = []
  const faults: string[] = []
  for (const folder of recordFolders(project, kind)) {
    try {
      // Read twice, because an open may finish between the first read and the test for an
      // unfinished one.
      const task = readTask(folder) ?? (isBeingOpened(folder) ? null : readTask(folder))
      if (task) tasks.push(task)
      else if (task !== null && existsSync(folder)) faults.push(`${folder} has no task.json`)
    } catch (error) {
      const { fields, locatedDetail, message } = asRefusal(error)
      faults.push(fields.location ? locatedDetail : `${folder}: ${message}`)
    }
  }
  return { tasks, faults }
}
