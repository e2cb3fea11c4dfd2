/** Tasks on `module.a`, from opening to closing. */

export const opening = (name, ...flags) => [
  ...['task', 'open', name, '--goal', 'Work', '--modules', 'module.a'],
  ...flags,
]
export const merging = (name, ...flags) => ['task', 'merge', name, ...flags]
export const completing = (name, ...flags) => [
  ...['task', 'close', name, '--completed', '--note', 'Done.'],
  ...flags,
]
/** The flag for a check that is a shell script. */
export const checking = (script) => ['--check', `sh -c '${script.replaceAll("'", `'\\''`)}'`]

/** A line of shell for a check outside the sandbox. The lock's file names the process that merges. */
export const killingMerge = (project) =>
  `kill -KILL "$(grep -o '"pid":[0-9]*' ${project.path('.concorde/locks/merge.lock')} | cut -d: -f2)"`

export const headOf = (project) => project.git('rev-parse', 'HEAD')
export const stateOf = (project, name) => project.concorde(['task', 'show', name]).json.record.state

/** Opens a task, and gives the project as seen from its worktree. */
export function openTask(project, name, ...flags) {
  const { json, stderr } = project.concorde(opening(name, ...flags))
  if (!json.record) throw new Error(stderr)
  return project.at(json.record.worktree)
}

/**
 * Opens a task and commits `files` as its delivery. Gives its worktree. The delivery's result is written
 * too, or each merge would first validate the commit, which doubles the time of these tests.
 */
export function deliveredTask(project, name, files = { [`src/${name}.txt`]: name }, ...flags) {
  const task = openTask(project, name, ...flags)
    .write(files)
    .commit(`concorde: deliver ${name}`)
  const run_id = 'r-20260101T000000-delivery-00000000'
  const folder = `.concorde/tasks/${name}/workspace/runs/${run_id}`
  const time = '2026-01-01T00:00:00.000Z'
  project.write({
    [`${folder}/status.json`]: {},
    [`${folder}/result.json`]: {
      ...{ kind: 'command', name: 'delivery', workspace: name, commit: null, run_id },
      ...{ modules: [], status: 'ok', summary: 'Delivered', output: { commit: headOf(task) } },
      ...{ worker: null, worker_runs: [], host_evidence: [], error: null },
      ...{ started_at: time, finished_at: time },
    },
  })
  return task
}
