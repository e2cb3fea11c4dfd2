import { chmodSync } from 'node:fs'
import { hook, setSandbox } from '../support/git-hook.js'
import { Project } from '../support/project.js'
import t from '../support/tap.js'
import { checking, headOf, merging, openTask, stateOf } from '../support/tasks.js'

const project = new Project(t)
  .write({ 'a.txt': 'a\n', 'far/b.txt': 'b\n' })
  .install('--parts', 'coordination')
  .commit()
const deliver = (task, ...flags) => task.concorde(['task', 'deliver', ...flags]).json
const messageOf = (task) => task.git('log', '-1', '--format=%B')

// verifies: scenario.kernel.amended
t.test('a commit is a delivery as long as it holds the validated tree', async (t) => {
  const task = openTask(project, 'tree').write({ 'tree.txt': 'checked' })
  const standing = () => [
    stateOf(project, 'tree'),
    project.concorde(['task', 'list', '--jq', '.. | select(.id? == "tree").state']).stdout.trim(),
    project.concorde(['task', 'wait', 'tree', '--until', 'delivered', '--timeout', '1']).status,
  ]
  deliver(task, '--message', '# Mine\n\nConcorde-Tree: mine')
  t.match(messageOf(task), /^# Mine\n\n> Concorde-Tree: mine\n\nConcorde-Delivery: tree\n/)
  task.git('commit', '--amend', '-m', `${messageOf(task).replace('# Mine', 'Reworded')}\n\nP.S.`)
  t.same(standing(), ['delivered', 'delivered', 0])

  task.write({ 'tree.txt': 'unchecked' }).git('commit', '--all', '--amend', '--no-edit')
  t.same(standing(), ['active', 'active', 1])
  t.equal(project.concorde(merging('tree')).json.error.code, 'delivery_unverified')

  task.git('commit', '--amend', '-m', 'Mine')
  t.match(project.concorde(merging('tree')).json.error, {
    detail: 'drops the trailers',
    recommendation: 'concorde task deliver',
  })
  task.git('commit', '--amend', '-m', 'concorde: deliver tree')
  t.equal(stateOf(project, 'tree'), 'active', "0.1.0's subject does not make up for the tree")
  t.equal(project.concorde(merging('tree')).json.error.code, 'delivery_unverified')

  t.equal(deliver(task).delivery.recovered, false)
  project.write({ 'other.txt': '' }).commit()
  task.git('rebase', 'main')
  t.equal(stateOf(project, 'tree'), 'active', 'the usual subject does not make up for the tree')

  deliver(task)
  t.equal(deliver(task, '--message', 'Another').delivery.recovered, false)
  t.equal(deliver(task, '--message', 'Another').delivery.recovered, true)
  t.equal(project.concorde(merging('tree')).status, 0)
})

t.test('text that no commit can hold is refused, or is harmless if it was stored', async (t) => {
  const input = JSON.stringify({ task: 'nul', goal: 'a\0b', modules: ['module.a'] })
  t.match(project.concorde(['task', 'open', '--stdin'], { input }).json.error.detail, /goal.*NUL/)
  const task = openTask(project, 'nul').write({ 'nul.txt': '' })
  project.editJson('.concorde/tasks/nul/task.json', (record) => {
    record.goal = 'a\0b'
  })
  t.equal(deliver(task).record.state, 'delivered')
})

const UPPER = 'tr a-z A-Z < f.txt'
const FORMAT = `text=$(${UPPER}); [ "$text" = "$(cat f.txt)" ] && exit; echo "$text" > f.txt`
const FORMATTERS = {
  staged: `${FORMAT}; git add f.txt`,
  unstaged: FORMAT,
  failing: `${FORMAT}; exit 1`,
  index: `git update-index --cacheinfo 100644,$(${UPPER} | git hash-object -w --stdin),f.txt`,
}

// verifies: scenario.kernel.formatter
t.test("a formatter hook's changes are validated and delivered in one commit", async (t) => {
  for (const [name, script] of Object.entries(FORMATTERS)) {
    hook(t, project, 'pre-commit', script)
    const task = openTask(project, name).write({ 'f.txt': 'text\n' })
    t.equal(deliver(task, ...checking('cat f.txt')).record?.state, 'delivered', name)
    const seen = project.read(`.concorde/tasks/${name}/deliveries/1/checks/1/output.log`)
    t.same([seen, task.git('show', 'HEAD:f.txt')], ['TEXT\n', 'TEXT'])
    t.equal(task.git('rev-list', '--count', 'main..'), '1')
  }
  const kept = project.git('for-each-ref', '--format=%(refname)', 'refs/concorde/kept/index/')
  t.equal(project.git('show', `${kept}:f.txt`), 'text')
})

t.test('a hook that breaks a check, or never settles, is named and delivers nothing', async (t) => {
  const task = openTask(project, 'restless').write({ 'f.txt': 'text\n' })
  hook(t, project, 'pre-commit', FORMATTERS.staged)
  const detail = /^a Git hook changed f.txt/
  t.match(deliver(task, '--check', 'grep text f.txt').error, { code: 'check_failed', detail })
  hook(t, project, 'pre-commit', 'echo more >> f.txt')
  t.match(deliver(task).error, { code: 'commit_unverified', detail })
  t.same([headOf(task), task.read('f.txt')], [headOf(project), 'TEXT\nmore\nmore\nmore\n'])
  hook(t, project, 'pre-commit', '')
  hook(t, project, 'commit-msg', 'echo Replaced > "$1"')
  t.match(deliver(task).error, { code: 'commit_unverified', detail: /lost a trailer/ })
})

t.test('an edit that Git was told to overlook is refused, not left out', async (t) => {
  const task = openTask(project, 'hidden')
  const refusal = { code: 'staged_unvalidated', detail: /hides an edit of a.txt$/ }
  for (const mark of ['skip-worktree', 'assume-unchanged']) {
    task.git('update-index', `--${mark}`, 'a.txt')
    t.match(deliver(task.write({ 'a.txt': 'edited', 'new.txt': mark })).error, refusal)
    t.match(deliver(task.write({ 'a.txt': null })).error, refusal)
    t.equal(deliver(task.write({ 'a.txt': 'a\n' })).record.state, 'delivered')
    task.git('update-index', `--no-${mark}`, 'a.txt')
  }
  task.git('sparse-checkout', 'set', '.concorde')
  t.equal(deliver(task.write({ 'new.txt': 'sparse' })).record.state, 'delivered')
  t.same([task.has('far'), task.git('show', 'HEAD:far/b.txt')], [false, 'b'])
})

t.test('hooks that only the primary checkout has run in a task, with its tools', async (t) => {
  const stub = '#!/bin/sh\n. "$(dirname "$0")/h"\n'
  project.write({
    '.husky/pre-commit': 'lint',
    '.husky/_/.gitignore': '*',
    '.husky/_/h': 'sh -e "$(dirname "$0")/../pre-commit"',
    '.husky/_/pre-commit': stub,
    'node_modules/.gitignore': '*',
    'node_modules/.bin/lint': '#!/bin/sh\necho "linted $PWD" >&2; exit 1',
    'node_modules/tool/pre-commit': '#!/bin/sh\nlint',
  })
  for (const path of [
    '.husky/_/pre-commit',
    'node_modules/.bin/lint',
    'node_modules/tool/pre-commit',
  ])
    chmodSync(project.path(path), 0o755)
  project.commit().git('config', 'core.hooksPath', '.husky/_')
  const task = openTask(project, 'husky').write({ 'a.txt': 'linted' })
  t.match(task.run(['git', 'commit', '--all', '-m', 'By hand']).stderr, 'lint')
  // A task that an earlier release opened has no copy of the hooks.
  task.write({ '.husky/_': null })
  for (const folder of ['.husky/_', 'node_modules/tool']) {
    project.git('config', 'core.hooksPath', folder)
    t.match(deliver(task).error.causes[0].detail, `linted ${task.root}`, folder)
  }
  t.equal(task.status(), ' M a.txt')
})

t.test('hooks find the packages of the primary checkout from a worktree outside it', async (t) => {
  project.git('config', '--unset', 'core.hooksPath')
  project.write({ '.git/info/exclude': 'node_modules/', 'node_modules/tool/index.js': '' })
  for (const name of ['commit-msg', 'pre-merge-commit'])
    hook(t, project, name, `${process.execPath} -e 'require("tool")'`)
  const task = openTask(project, 'away', '--path', project.path('../away'))
  t.equal(deliver(task.write({ 'away.txt': '' })).record.state, 'delivered')
  setSandbox(project, { outside: ['commit-msg'] })
  t.equal(deliver(task.write({ 'away.txt': 'outside' })).record.state, 'delivered')
  t.same([task.has('node_modules'), project.has('node_modules/tool/index.js')], [false, true])
  t.equal(project.concorde(merging('away')).status, 0)
})
