/** Starting and ending sessions where Claude Code misbehaves, which the real one cannot be made to. */
import { chmodSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { SYSTEM_PATH } from '../support/concorde.js'
import { smallProject } from '../support/project.js'
import t from '../support/tap.js'
import { completing, deliveredTask, merging, openTask, stateOf } from '../support/tasks.js'

/** Answers as the real one does in session-real.test.js. It fails at the command that FAIL names. */
const STAND_IN = `#!/bin/sh
echo "$1" >> ~/calls
[ "$1" != "$FAIL" ] || { echo 'the daemon is away' >&2; exit 1; }
list=\${CLAUDE_CONFIG_DIR:-~}/list
case $1 in
  auth) echo '{"loggedIn":true}' ;;
  agents) echo "[$(cat $list 2> /dev/null)]" ;;
  stop) sed -i s/working/stopped/ $list ;;
  rm) rm $list ;;
  --bg) id=$(date +%N | cut -c1-8)
    echo '{"id":"'$id'","sessionId":"'$id'-0","name":"'$3'","cwd":"'$PWD'","startedAt":'$(date +%s%3N)',"state":"working"}' > $list
    echo "backgrounded · $id · $3" ;;
esac
`

const project = smallProject(t).write({ '../bin/claude': STAND_IN })
chmodSync(project.path('../bin/claude'), 0o755)
project.env.PATH = `${project.path('../bin')}:${SYSTEM_PATH}`

const starting = (name, ...flags) => ['task', 'session', name, '--main', 'boss', ...flags]
const failing = (FAIL) => ({ env: { FAIL } })
const aboutSessions = ({ json }) => json.warnings.filter((warning) => /session/.test(warning))
const reply = (id, output_tokens) => ({
  type: 'assistant',
  message: { id, usage: { input_tokens: 10, output_tokens, cache_read_input_tokens: 5 } },
})
const jsonLines = (...entries) => entries.map((entry) => `${JSON.stringify(entry)}\n`).join('')

/** Starts a session that has a transcript, and forgets the calls so far. */
function started(name) {
  const { id } = project.concorde(starting(name)).json
  const transcript = `../home/.claude/projects/any/${id}-0.jsonl`
  project.write({ [transcript]: jsonLines(reply('a', 1)), '../home/calls': '' })
  return { id, transcript }
}

/** A PATH with only the named programs. */
function onlyWith(folder, ...programs) {
  project.write({ [`../${folder}/.keep`]: '' })
  for (const name of programs) {
    const path = project.run(['sh', '-c', `command -v ${name}`]).stdout.trim()
    symlinkSync(path, project.path(`../${folder}/${name}`))
  }
  return { env: { PATH: project.path(`../${folder}`) } }
}
const BASICS = ['node', 'git', 'readlink', 'flock']
const withoutClaude = onlyWith('bare', ...BASICS)

t.test('a dry run needs no Claude Code, and changes no record', async (t) => {
  const { root } = openTask(project, 'dry')
  const { json } = project.concorde(starting('dry', '--dry-run', '--model', 'opus'), withoutClaude)
  t.strictSame(json.command.slice(0, -1), [
    ...['claude', '--bg', '--name', 'task-dry', '--settings', json.settings],
    ...['--mcp-config', json.mcp_config, '--permission-mode', 'auto', '--model', 'opus'],
  ])
  t.equal(json.cwd, root)
  t.hasStrict(project.readJson(json.mcp_config).mcpServers.concorde, {
    command: project.launcher,
    args: ['project-mcp'],
    env: { CONCORDE_CHANNEL: '0' },
  })
  t.equal(project.concorde(['task', 'show', 'dry']).json.record.main, null)
  t.strictSame(aboutSessions(project.concorde(completing('dry'), withoutClaude)), [])
})

t.test('the first prompt tells only of the installed parts', async (t) => {
  const small = smallProject(t, { parts: ['coordination', 'issues', 'spec'] })
  openTask(small, 'small')
  const prompt = small.concorde(starting('small', '--dry-run')).json.command.at(-1)
  t.match(prompt, /Primary branch: main.*## Report.*## Issues/s)
  t.notMatch(prompt, /concorde (?:run|delivery|check)/)
})

t.test('a start that cannot work is refused with the remedy', async (t) => {
  const workspace = openTask(project, 'refused')
  const errorOf = (options, from = project) =>
    from.concorde(starting('refused'), options).json.error
  t.match(errorOf(withoutClaude), { code: 'session_failed', recommendation: /npm install/ })
  t.match(errorOf(onlyWith('no-socat', ...BASICS, 'claude', 'bwrap')).recommendation, 'socat')
  t.match(errorOf(failing('--bg')), { code: 'session_failed', detail: /the daemon is away/ })
  t.equal(errorOf({}, workspace).code, 'not_primary')
  t.hasStrict(project.concorde(['task', 'show', 'refused']).json.record, { main: null })
  project.git('worktree', 'remove', '--force', workspace.root)
  t.equal(errorOf().code, 'missing_worktree')
  project.concorde(completing('refused'))
  t.equal(errorOf().code, 'task_closed')
})

t.test('a session that a killed start left unrecorded counts, until it is stopped', async (t) => {
  openTask(project, 'stray')
  const { id } = started('stray')
  project.write({ '.concorde/tasks/stray/sessions': null })
  t.match(project.concorde(starting('stray')).json.error, { code: 'session_running', detail: id })
  project.run(['claude', 'stop', id])
  const second = started('stray')
  const { sessions } = project.concorde(['task', 'show', 'stray']).json
  t.match(sessions, [{ id }, { id: second.id }])
  t.strictSame(aboutSessions(project.concorde(completing('stray'))), [])
  t.ok(project.has(`.concorde/history/stray/sessions/${id}/transcript.jsonl`))
})

t.test(
  'a merge stops nothing, and sums each reply of a session and its subagents once',
  async (t) => {
    deliveredTask(project, 'summed')
    const { id, transcript } = started('summed')
    const cost = (totalCostUSD) => ({ type: 'cost-state', totalCostUSD })
    project.write({
      [transcript]: `${jsonLines(reply('a', 1), reply('a', 7), cost(1), reply('b', 2), cost(1.5))}{"cut`,
      [transcript.replace('.jsonl', '/subagents/agent-1.jsonl')]: jsonLines(reply('c', 20)),
    })
    t.strictSame(aboutSessions(project.concorde(merging('summed'))), [])
    t.match(project.read('../home/calls'), /^(?:agents\n)+rm\n$/)
    const { usage, artifacts } = project.readJson(
      `.concorde/history/summed/sessions/${id}/trace.json`,
    )
    t.hasStrict(usage, { tokens_in: 30, tokens_out: 29, tokens_cache_read: 15, turns: 3 })
    t.match(artifacts, [{ path: 'transcript.jsonl' }, { path: 'subagents/agent-1.jsonl' }])
    t.equal(project.concorde(['trace', 'show', 'summed']).json.rolled_up.cost_usd, 1.5)
  },
)

t.test('a session whose transcript cannot be kept stays in the list', async (t) => {
  openTask(project, 'unkept')
  const { id, transcript } = started('unkept')
  const closed = project.write({ [transcript]: null }).concorde(completing('unkept'))
  t.match(aboutSessions(closed), [new RegExp(`could not be copied.*claude rm ${id}`)])
  t.match(project.read('../home/list'), 'stopped')
})

t.test('a session that cannot be removed is a warning', async (t) => {
  deliveredTask(project, 'stuck')
  const { id } = started('stuck')
  const merged = project.concorde(merging('stuck'), failing('rm'))
  t.match(aboutSessions(merged), [new RegExp(`the daemon is away.*claude rm ${id}`)])
  t.ok(project.has(`.concorde/history/stuck/sessions/${id}/transcript.jsonl`))
})

t.test('a close stops a session only if it goes ahead, and only then goes ahead', async (t) => {
  const workspace = openTask(project, 'busy').write({ 'src/new.txt': 'new' })
  const { id } = started('busy')
  t.equal(project.concorde(completing('busy')).json.error.code, 'dirty_worktree')
  t.notMatch(project.read('../home/calls'), 'stop')
  workspace.commit()
  t.equal(
    project.concorde(completing('busy'), failing('stop')).json.error.code,
    'session_stop_failed',
  )
  t.equal(stateOf(project, 'busy'), 'active')
  const forced = project.concorde(completing('busy', '--force'), withoutClaude)
  t.match(aboutSessions(forced), [/could not be stopped/, new RegExp(`claude rm ${id}`)])
})

t.test('a session is ended in the configuration folder that it was started in', async (t) => {
  openTask(project, 'moved')
  const env = { CLAUDE_CONFIG_DIR: join(project.home, 'work') }
  project.write({ '../home/work/list': '' })
  const { id } = project.concorde(starting('moved'), { env }).json
  project.write({ [`../home/work/projects/any/${id}-0.jsonl`]: '' })
  t.strictSame(aboutSessions(project.concorde(completing('moved'))), [])
  t.notOk(project.has('../home/work/list'))
})

t.test("a killed sandbox's placeholders are no work, and a file with content is", async (t) => {
  const workspace = deliveredTask(project, 'littered').write({ '.bashrc': '', '.claude/hooks': '' })
  t.equal(stateOf(project, 'littered'), 'delivered')
  t.notMatch(project.concorde(['task', 'diff', 'littered']).stdout, 'bashrc')
  workspace.write({ '.bashrc': 'set -e\n' })
  t.equal(stateOf(project, 'littered'), 'active')
})
