/** Shared by the tests of delivering, merging and closing. */
import { chmodSync } from 'node:fs'
import { openTask } from '../execution/checks/support.js'

export const merging = (name, ...flags) => ['task', 'merge', name, ...flags]
export const completing = (name, ...flags) => [
  ...['task', 'close', name, '--completed', '--note', 'Done.'],
  ...flags,
]
/** The flag for a check that is a shell script. */
export const checking = (script) => ['--check', `sh -c '${script.replaceAll("'", `'\\''`)}'`]

export const headOf = (project) => project.git('rev-parse', 'HEAD')
export const stateOf = (project, name) => project.concorde(['task', 'show', name]).json.record.state

/** Opens a task and commits `files` as its delivery. Gives its worktree. */
export function deliveredTask(project, name, files = { [`src/${name}.txt`]: name }, ...flags) {
  return openTask(project, name, ...flags)
    .write(files)
    .commit(`concorde: deliver ${name}`)
}

/** Installs a Git hook until the test ends, or until what this gives is called. */
export function hook(t, project, name, script) {
  const path = `.git/hooks/${name}`
  chmodSync(project.write({ [path]: `#!/bin/sh\n${script}\n` }).path(path), 0o755)
  const remove = () => project.has(path) && project.write({ [path]: null })
  t.teardown(remove)
  return remove
}

/** Whether a process has ended. One that waits to be reaped has. */
export function hasEnded(project, pid) {
  const wait = `while grep -qs '^State:.[^Z]' /proc/${pid}/status; do sleep 0.05; done`
  return project.run(['timeout', '20', 'sh', '-c', wait]).status === 0
}
