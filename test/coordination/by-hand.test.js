/** What people do to a task with Git, an editor or a file manager. */
import { readFileSync, writeFileSync } from 'node:fs'
import t from 'tap'
import { smallProject } from '../execution/checks/support.js'
import { codesOf } from '../support/concorde.js'
import { completing, deliveredTask, merging, stateOf } from './endings.js'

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
  for (const args of [merging('tried'), ['task', 'close', 'tried', '--merged']]) {
    t.match(project.concorde(args).json.error, { code: 'primary_dirty', detail: 'own branch' })
  }
  project.git('switch', '--quiet', 'main')
  t.equal(merge('tried').merge.contained, false)
})
