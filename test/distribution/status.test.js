import { existsSync, rmSync, symlinkSync } from 'node:fs'
import { checkedProject, openWorkspace } from '../support/checked-project.js'
import { DISPATCHER, SYSTEM_PATH } from '../support/concorde.js'
import { withoutSandbox } from '../support/git-hook.js'
import { meetingPoint } from '../support/meeting-point.js'
import { Project, smallProject } from '../support/project.js'
import t from '../support/tap.js'
import {
  checking,
  deliveredTask,
  killingMerge,
  merging,
  openTask,
  stateOf,
} from '../support/tasks.js'
import { onTerminal } from '../support/terminal.js'
import { say, useScript } from '../support/workers.js'

const statusOf = (where, options) => where.concorde(['status'], options).json
const textOf = (where) => where.concorde(['status', '--format', 'text']).stdout
const waitsOf = (where) => statusOf(where).tasks.map(({ id, waits_for }) => `${id}: ${waits_for}`)

/** Pastes the suggested command into a shell, after checking that it is the expected one. */
function follow(t, where, expected, options = {}) {
  const { command } = statusOf(where, options).next
  t.match(command, expected)
  const link = `${where.tmp}/concorde`
  if (!existsSync(link)) symlinkSync(DISPATCHER, link)
  const env = { PATH: `${where.tmp}:${SYSTEM_PATH}` }
  const result = where.run(['sh', '-c', command], { ...options, env })
  t.equal(result.status, options.status ?? 0, `${command}\n${result.stderr}`.trim().slice(0, 300))
  return result
}

/** Every file's name, size and time, in the project and in its Git folder. */
const filesIn = (project) =>
  project.run(['find', '.', '-type', 'f', '-printf', '%p %s %T@\\n']).stdout.split('\n').sort()

// verifies: scenario.distribution.followed
t.test('the suggested commands lead from a bare repository to a merged task', async (t) => {
  const project = new Project(t).write({ 'src/a.js': 'export {}\n' }).commit()
  t.match(textOf(project), /^Concorde is not set up here\n\nNext: .*\n {2}concorde setup\n$/)
  t.equal(statusOf(project).set_up, false)
  follow(t, project, /^concorde setup$/)
  follow(t, project, /^concorde models set /)
  const review = say({ output: { summary: 'Sound.', findings: [], resolved: [] } })
  useScript(
    project,
    `if grep -q '^# Implement'; then echo '// more' >> src/a.js; else ${review}; fi`,
  )
  follow(t, project, /^git add -- .* && git commit /)
  follow(t, project, /^concorde task run change-1 --goal /)
  t.strictSame(waitsOf(project), ['change-1: merge'])

  const worktree = project.at(project.path('.claude/worktrees/change-1'))
  worktree.write({ 'src/a.js': 'export {}\n// more\n// by hand\n' })
  t.match(textOf(worktree), /^\* change-1 +waits for delivery +1 file changed$/m)
  t.strictSame(
    [statusOf(worktree).current_task, statusOf(project).current_task],
    ['change-1', null],
  )
  follow(t, worktree, /^concorde task run change-1$/, { cwd: 'src' })
  follow(t, worktree, /^cd \/.* && concorde task merge change-1$/)
  t.equal(project.read('src/a.js'), 'export {}\n// more\n// by hand\n')
  t.match(statusOf(project).next.command, /^concorde task run change-2 /)
})

t.test('a failed run says what the task waits for, until the files are edited', async (t) => {
  const project = checkedProject(t)
  const implement = (script) => {
    const worktree = openWorkspace(useScript(project, script, { limits: { rounds: 0 } }))
    worktree.concorde(['run', 'implement'])
    return worktree
  }
  const ownRow = (worktree) => statusOf(worktree).tasks[0]

  const failing = implement(`echo nearly > src/a/a.txt`)
  t.match(ownRow(failing), { waits_for: 'checks', detail: 'check.a failed in implement' })
  follow(t, failing, /^concorde run implement/, { status: 1 })
  failing.write({ 'src/a/a.txt': 'right\n' })
  t.equal(ownRow(failing).waits_for, 'delivery')

  const error = { code: 'spec_gap', detail: 'Which limit applies?' }
  const blocked = implement(say({ status: 'blocked', summary: 'Stuck.', error }))
  t.has(ownRow(blocked), { waits_for: 'answer', detail: 'the worker asks: "Which limit applies?"' })

  const refused = implement(`echo right > src/a/a.txt; echo x > stray.txt`)
  const [kept, ...others] = statusOf(project).kept
  t.match(kept, { task: refused.task, code: 'audit_violation' })
  t.strictSame(others, [])
  t.match(project.read(kept.paths[0]), '+right')
  t.match(
    textOf(project),
    /\d B, today, .*audit_violation\n {4}\.concorde\/tasks\/.*granted\.patch/,
  )
  follow(t, refused, / apply .*granted\.patch$/, { cwd: 'src/user' })
  follow(t, refused, /^concorde delivery$/)
  for (const path of kept.paths) rmSync(path)
  t.strictSame(statusOf(project).kept, [])

  project.write({ '../home/.config/concorde/models.json': null })
  t.match(follow(t, openWorkspace(project), /^concorde models /).stdout, 'script')
})

t.test('a running worker is shown, and a killed one is not', async (t) => {
  const { visit, arrival } = await meetingPoint(t)
  const project = useScript(checkedProject(t), visit, { command: { network: true } })
  const worktree = openWorkspace(project)
  const { child, ended } = worktree.start(['run', 'implement'])
  await arrival()
  const { running, next } = statusOf(worktree)
  t.match(next.command, /^concorde task wait /)
  t.equal(running.length, 1)
  t.match(running[0], { name: 'implement', task: worktree.task, workers: 1 })
  t.strictSame(waitsOf(project), [`${worktree.task}: worker`])
  t.match(textOf(project), /^Running\n {2}task-\d+ +implement +for \d+ min +1 worker(?:: .+)?$/m)
  child.kill('SIGKILL')
  await ended
  t.equal(worktree.concorde(next.command.split(' ').slice(1)).status, 0, next.command)
  t.strictSame(statusOf(project).running, [])
  t.match(statusOf(project).tasks[0], { waits_for: 'work', detail: 'implement was cut off' })
})

t.test('work that a sandbox kept outside any task is listed too', async (t) => {
  const project = smallProject(t)
  const grant = ['--modules', 'module.a', '--type', 'implement']
  project.concorde(['sandbox', ...grant, '--', 'sh', '-c', 'echo new > src/a.txt; echo x > stray'])
  const { kept } = statusOf(project)
  t.strictSame(
    kept.map(({ task, code, paths }) => [task, code, paths.length]),
    [[null, 'audit_violation', 2]],
  )
})

t.test('a task that has a session is left to it, except in its own worktree', async (t) => {
  const project = smallProject(t)
  const worktree = openTask(project, 'handed')
  const trace = project.readJson('.concorde/tasks/handed/trace.json')
  project.write({
    '.concorde/tasks/handed/sessions/one/trace.json': { ...trace, id: 'one', kind: 'session' },
  })
  t.strictSame([waitsOf(project), waitsOf(worktree)], [['handed: session'], ['handed: work']])
  t.strictSame(statusOf(project).running, [])
})

t.test('each obstacle to a merge gets the command that gets past it', async (t) => {
  const project = smallProject(t, { parts: ['spec', 'coordination'] })
  const first = deliveredTask(project, 'first', { 'src/a.txt': 'first\n' })
  const second = openTask(project, 'second')
  t.strictSame(waitsOf(project), ['first: merge', 'second: work'])
  t.equal(statusOf(first).current_task, 'first')

  second.concorde(['task', 'report', 'second', '--text', 'Which\nlimit?'])
  t.match(textOf(project), /^ {2}second +waits for answer +report 1: Which limit\?$/m)
  follow(t, project, /^concorde task answer second --report 1 /)

  project.write({ 'src/a.txt': '' })
  t.match(follow(t, project, /^git status$/).stdout, 'src/a.txt')
  project.git('restore', 'src/a.txt')

  project.concorde(merging('first', ...checking('echo BROKEN; exit 3')))
  t.strictSame(waitsOf(project), ['first: checks', 'second: work'])
  t.match(follow(t, project, /^concorde trace show /).stdout, /^BROKEN$/m)

  withoutSandbox(project)
  project.concorde(
    merging('first', ...checking(`! mkdir ${project.tmp}/once || ${killingMerge(project)}`)),
  )
  t.strictSame(waitsOf(project), ['first: recovery', 'second: work'])
  follow(t, second, /&& concorde task merge first --resume$/)

  follow(t, project, /^cd \.claude\/worktrees\/second$/)
  follow(t, second.write({ 'src/a.txt': 'second\n' }), /^concorde task deliver$/)
  follow(t, project, /second && git merge main$/, { status: 1 })
  t.strictSame(waitsOf(project), ['second: repair'])
  second.write({ 'src/a.txt': 'both\n' }).commit()
  follow(t, project, /second && concorde task deliver$/)
  follow(t, project, /^concorde task merge second$/)
  t.equal(stateOf(project, 'second'), 'closed')
})

// verifies: scenario.distribution.damaged-status
t.test('what is damaged hides nothing else, and no file changes', async (t) => {
  const project = smallProject(t)
  deliveredTask(project, 'sound')
  openTask(project, 'damaged')
  rmSync(openTask(project, 'deleted').root, { recursive: true })
  project.write({ '.concorde/tasks/damaged/task.json': '{', '.concorde/specs.json': '[' })
  const before = filesIn(project)
  const { status, json } = project.concorde(['status'])
  t.equal(status, 0)
  t.strictSame(waitsOf(project), ['sound: merge', 'deleted: repair'])
  t.match(json.problems.join('\n'), /^[^\n]*damaged\/task\.json[^\n]*$/)
  t.match(json.specs.findings[0].source, '.concorde/specs.json')
  follow(t, project, /^concorde spec-validation /, { status: 1 })

  project.write({ '.concorde/install.json': '{' })
  const { problems, tasks } = statusOf(project)
  t.match(problems[0], '.concorde/install.json')
  t.equal(tasks.length, 2)
  // `task list` lets Git refresh the index of a task that is not yet begun.
  const others = (files) =>
    files.filter(
      (line) => !/install\.json|\/cache\/index\/|\.git\/worktrees\/\w+\/index\b/.test(line),
    )
  t.strictSame(others(filesIn(project)), others(before))
})

t.test('with the Spec tools alone, it reports on the Specs', async (t) => {
  const project = smallProject(t, { parts: ['spec'] })
  t.strictSame(statusOf(project).tasks, [])
  follow(t, project, /^concorde modules /)

  project.write({ '.concorde/update.json': {} })
  t.equal(statusOf(project).specs, null)
  t.ok(project.has('.concorde/update.json'), 'an update is still unvalidated')
  follow(t, project, /^concorde spec-validation /)

  project.write({ 'stray.txt': '' }).commit()
  t.match(textOf(project), /^Specs: 1 error, 0 warnings\n {2}stray\.txt: /m)
  follow(t, project, /^concorde fix$/)
  follow(t, project, /^git add /)
  t.match(project.run(onTerminal([project.launcher, 'status'])).stdout, /^Specs: valid\r$/m)

  project.write({ '.concorde/framework': null }).launcher = undefined
  follow(t, project, /^concorde install --parts distribution,spec$/)
  t.ok(project.has('.concorde/framework'))

  const table = '.concorde/framework/dist/commands.json'
  project.editJson(table, (value) => Object.assign(value, { version: '0.0.1' }))
  follow(t, project, /^concorde install --parts distribution,spec$/)
  t.equal(project.readJson(table).version, project.readJson('.concorde/install.json').version)
})

t.test('fifty tasks fit one screen, and the JSON has them all', async (t) => {
  const project = smallProject(t)
  const current = openTask(project, 'current')
  const record = project.readJson('.concorde/tasks/current/task.json')
  for (let number = 1; number < 50; number++) {
    const id = `task-with-a-rather-long-name-${number}`
    project.write({
      [`.concorde/tasks/${id}/task.json`]: { ...record, id, worktree: project.path(id) },
      [`.concorde/tasks/${id}/trace.json`]: project.read('.concorde/tasks/current/trace.json'),
    })
  }
  current.write(Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`stray-${n}.txt`, '']))).commit()
  t.equal(statusOf(current).tasks.length, 50)
  const lines = textOf(current).trimEnd().split('\n')
  t.equal(lines.length, 23)
  t.strictSame(
    lines.filter(({ length }) => length > 80),
    [],
  )
  t.match(lines[1], /^\* current /)
  const shown = lines.filter((line) => line.includes('waits for')).length
  t.equal(lines[shown + 1], `  ${50 - shown} more: concorde task list --format text`)
  t.ok(lines.includes('  2 more: concorde spec-validation --format text'))
})
