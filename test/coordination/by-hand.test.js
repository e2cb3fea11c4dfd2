/** What people do to a task with Git, an editor or a file manager. */
import { readFileSync, writeFileSync } from 'node:fs'
import { codesOf } from '../support/concorde.js'
import { smallProject } from '../support/project.js'
import t from '../support/tap.js'
import { completing, deliveredTask, merging, opening, openTask, stateOf } from '../support/tasks.js'

const project = smallProject(t)
const merge = (name) => project.concorde(merging(name, '--check', 'true')).json

t.test('a log in another encoding is refused as it is, before the task ends', async (t) => {
  deliveredTask(project, 'latin')
  const log = project.path('.concorde/tasks/latin/decisions.md')
  const bytes = Buffer.from('Café\r\n', 'latin1')
  writeFileSync(log, bytes)
  const logging = ['task', 'log', 'latin', '--text', 'More.']
  for (const args of [logging, merging('latin'), completing('latin')]) {
    const { error } = project.concorde(args).json
    t.same(codesOf(error), ['decision_log_failed', 'invalid_encoding'], args[1])
  }
  t.same([readFileSync(log), stateOf(project, 'latin')], [bytes, 'delivered'])
  writeFileSync(log, '\uFEFFCafé\r\n')
  merge('latin')
  t.match(project.read('.concorde/decisions/latin.md'), /^Café\n\n## Closed/)
})

t.test('a task is not merged into its own branch', async (t) => {
  project.git('worktree', 'remove', deliveredTask(project, 'tried').root)
  project.git('switch', '--quiet', 'concorde/tried')
  for (const args of [
    merging('tried', '--into', 'concorde/tried'),
    ['task', 'close', 'tried', '--merged'],
  ]) {
    t.match(project.concorde(args).json.error, { code: 'primary_dirty', detail: 'own branch' })
  }
  project.git('switch', '--quiet', 'main')
  t.equal(merge('tried').merge.contained, false)
})

t.test('a task does not end while its worktree stands somewhere else', async (t) => {
  const { root } = deliveredTask(project, 'moved').write({ 'src/more.txt': 'undelivered' })
  project.git('worktree', 'move', root, '../elsewhere')
  for (const args of [merging('moved'), completing('moved')]) {
    t.match(project.concorde(args).json.error, { code: 'binding_misplaced', detail: /elsewhere$/ })
  }
  project.git('worktree', 'move', '../elsewhere', root)
  t.equal(merge('moved').error.code, 'dirty_worktree')
})

t.test('nobody is sent to a worktree or a branch that is gone', async (t) => {
  project.git('worktree', 'remove', openTask(project, 'gone').root)
  t.match(project.concorde(['task', 'show', 'gone', '--format', 'text']).stdout, 'gone (gone)')
  t.match(merge('gone').error.recommendation, /is gone.*--base concorde.gone/)
  project.git('branch', '-D', 'concorde/gone')
  t.match(merge('gone').error.recommendation, 'git branch concorde/gone')
})

t.test('the name of a merged task is free after the command that the refusal gives', async (t) => {
  const { recommendation } = project.concorde(opening('latin')).json.error
  project.run(recommendation.split('run: ')[1].split(' '))
  t.equal(project.concorde(opening('latin')).json.record.state, 'open')
})
