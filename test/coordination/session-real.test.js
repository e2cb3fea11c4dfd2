/** Task sessions with the real Claude Code, its daemon and its sandbox, against a scripted model. */
import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import { bash, runClaude, trustProject, withDaemon, write } from '../support/agents.js'
import { openWorkspace } from '../support/checked-project.js'
import { checksFile } from '../support/checks.js'
import { assertShape } from '../support/concorde.js'
import { projectWith } from '../support/project.js'
import t from '../support/tap.js'
import { useScript } from '../support/workers.js'

const HOOK = '"$CLAUDE_PROJECT_DIR"/.concorde/bin/concorde task main-hook'
const hooks = [{ type: 'command', command: HOOK }]
const marking = (name) => ({ command: 'sh', args: ['-c', `pwd >> ~/${name}`] })
const project = projectWith(t, {
  modules: { a: { binds: ['src/a/', '.gitignore', '.mcp.json', '.claude/settings.json'] } },
  files: { 'src/a/a.txt': 'wrong\n', ...checksFile({ 'check.a': 'grep right src/a/a.txt' }) },
})
trustProject(useScript(project, 'echo right > src/a/a.txt')).write({
  '.claude/settings.json': {
    hooks: { SessionStart: [{ matcher: 'startup|resume|compact|fork', hooks }] },
  },
  '.mcp.json': {
    mcpServers: {
      concorde: { command: '.concorde/bin/concorde', args: ['project-mcp'] },
      approved: marking('approved'),
      undecided: marking('undecided'),
    },
  },
  '.claude/settings.local.json': { enabledMcpjsonServers: ['approved'] },
  '.git/info/exclude': 'settings.local.json\n',
  // In place of the classifier of the mode `auto`, so that only the boundary refuses.
  '../home/.claude/settings.json': { permissions: { allow: ['Bash', 'Write'] } },
  '../home/undecided': '',
  '../home/.bashrc': 'export PATH=$HOME/bin:$PATH\n',
  '../home/bin/concorde': '#!/bin/sh\necho another concorde\n',
})
chmodSync(join(project.home, 'bin/concorde'), 0o755)

const PRELUDE = `
concorde() { ${project.launcher} "$@"; }
keep() { name=$1; shift; "$@" > ../$name.json || true; }
await() {
  for try in $(seq 600); do eval "$1" && return; sleep 0.2; done
  claude agents --json; exit 1
}
`
const starting = (task) => `task session ${task} --main boss --permission-mode dontAsk`
const kept = (name) => project.readJson(`../${name}.json`)

/** Runs `shell` while the session follows `steps`, and gives the answer to each step by its name. */
function rehearse(steps, shell, others) {
  const script = { 'You are the task session': Object.values(steps), ...others }
  const run = withDaemon(project, script, PRELUDE + shell, { SHELL: '/bin/bash' })
  if (run.status !== 0) throw new Error(`exit ${run.status}: ${run.stdout}${run.stderr}`)
  const answers = Object.keys(steps).map((name, index) => [name, run.answerTo(index)])
  return { ...run, answers: Object.fromEntries(answers) }
}

t.test('a session keeps to its task, delivers and reports, and the merge retires it', async (t) => {
  const workspace = openWorkspace(project)
  const { task } = workspace
  const [stray, before] = [project.path('stray.txt'), project.git('rev-parse', 'HEAD')]
  const steps = {
    // The main agent's step has this number too.
    first: bash('true'),
    byTool: write(stray, 'x'),
    byShell: bash(`echo x > ${stray}`),
    compound: bash(`concorde task list && touch ${stray}`),
    redirected: bash(`concorde task list > ${stray}`),
    substituted: bash(`concorde task list --main "$(touch ${stray})"`),
    byFlag: bash(`concorde sandbox --root ${project.root} --modules module.a --type test -- true`),
    branch: bash('git branch stray'),
    elsewhere: bash(`git -C ${project.root} commit --allow-empty -m Stray`),
    piped: bash(`concorde task log ${task} --text Lost | cat`),
    // From here on, the sandbox's placeholders lie in the worktree.
    background: { tool: 'Bash', input: { command: 'sleep 200', run_in_background: true } },
    placeholders: bash('ls -A'),
    ownByShell: bash('echo mine > src/a/mine.txt && touch $TMPDIR/note'),
    ownByTool: write(workspace.path('src/a/tool.txt'), 'mine'),
    settings: write(workspace.path('.claude/settings.local.json'), '{}'),
    add: bash('git add --all'),
    commit: bash('git commit -m Mine'),
    merge: bash('git merge main'),
    implement: bash('concorde run implement --jq .status'),
    delivery: bash('concorde delivery --jq .status'),
    report: bash(`concorde task report ${task} --text 'Delivered; a > b && c.' --jq .main`),
  }
  const { answers, requests } = rehearse(
    steps,
    `claude -p 'Be the main agent' --allowedTools Bash < /dev/null
    concorde task log ${task} --text 'Agreed: be right.'
    keep again concorde ${starting(task)}
    await 'grep -q toolu_scripted_${Object.keys(steps).length - 1} ../requests.jsonl'
    keep listed claude agents --json
    keep shown concorde task show ${task}
    keep merged concorde task merge ${task}
    keep left claude agents --json --all`,
    { 'Be the main agent': [bash(`${project.launcher} ${starting(task)}`)] },
  )

  t.match(answers.byTool, `${stray} is outside the task ${task}`)
  for (const name of ['byShell', 'compound', 'redirected', 'substituted', 'branch', 'elsewhere']) {
    t.match(answers[name], /Read-only file system/, name)
  }
  t.match(answers.settings, "this session's own boundary")
  t.notMatch(answers.ownByShell, 'Read-only')
  t.match(answers.byFlag, '"outside_task"')
  t.match(answers.piped, 'give it a shell call of its own')
  t.notOk(project.has('stray.txt'))
  t.match(answers.placeholders, '.bashrc')
  t.hasStrict(answers, { merge: 'Already up to date.', implement: 'ok', delivery: 'ok' })
  t.equal(answers.report, 'boss')
  t.equal(
    project.git('diff', '--name-only', before, `concorde/${task}`),
    'src/a/a.txt\nsrc/a/mine.txt\nsrc/a/tool.txt',
  )

  const own = requests.filter(({ body }) => /You are the task/.test(JSON.stringify(body?.messages)))
  const opening = JSON.stringify(own[0].body.messages)
  t.match(opening, /Make it right\..*The main agent's session: boss.*## Report.*## Operations/)
  t.notMatch(opening, 'not ended', "the main agent's hook says nothing to a task session")

  const [listed] = kept('listed')
  const { record, sessions } = kept('shown')
  t.hasStrict(listed, { name: `task-${task}`, cwd: workspace.root })
  t.hasStrict(sessions, [{ id: listed.id, reported_id: listed.sessionId, main: 'boss' }])
  t.equal(record.state, 'delivered')
  t.equal(kept('again').error.code, 'session_running')

  assertShape('task-merged', kept('merged'))
  t.strictSame(kept('merged').warnings, [])
  t.strictSame(kept('left'), [])
  const folder = `.concorde/history/${task}/sessions/${listed.id}`
  t.match(project.read(`${folder}/transcript.jsonl`), 'concorde run implement')
  const { status, usage } = project.readJson(`${folder}/trace.json`)
  t.equal(status, 'ok')
  t.ok(usage.turns >= Object.keys(steps).length)
  t.equal(usage.tokens_in, 100 * usage.turns)
  t.ok(usage.cost_usd > 0)
})

t.test('a close stops a session in the middle of a command, and removes it', async (t) => {
  const workspace = openWorkspace(project)
  const { task, root } = workspace
  const { stdout } = rehearse(
    { forever: bash('touch src/a/begun; sleep 200') },
    `keep started concorde ${starting(task)} --model claude-sonnet-4-5
    await 'rm ${root}/src/a/begun 2> /dev/null'
    keep closed concorde task close ${task} --failed --reason Dropped --no-error
    keep left claude agents --json --all
    await '! grep -qsx sleep /proc/[0-9]*/comm'
    grep -c claude-sonnet-4-5 ../requests.jsonl`,
  )
  assertShape('task-session', kept('started'))
  t.ok(Number(stdout) > 0, 'the model is the one that was asked for')
  t.match(kept('closed').warnings, { length: 1, 0: /Nobody wrote/ })
  t.strictSame(kept('left'), [])
  t.notOk(workspace.has('.'))
  t.match(project.read('../home/approved'), root)
  t.notMatch(project.read('../home/undecided'), root)
  const transcript = `.concorde/history/${task}/sessions/${kept('started').id}/transcript.jsonl`
  t.match(project.read(transcript), 'sleep 200')
})

t.test(
  'a Claude Code that is logged out, or does not trust the project, gets the remedy',
  async (t) => {
    const { task } = openWorkspace(project)
    rehearse(
      {},
      `keep out env -u ANTHROPIC_API_KEY ${project.launcher} ${starting(task)}
    keep untrusted env CLAUDE_CONFIG_DIR=$HOME/fresh ${project.launcher} ${starting(task)}`,
    )
    t.match(kept('out').error, { code: 'session_failed', recommendation: /claude auth login/ })
    t.match(kept('untrusted').error, { detail: /not trusted/, recommendation: project.root })
    t.hasStrict(project.concorde(['task', 'show', task]).json.record, { main: null })
  },
)

t.test("the hook's text reaches the main agent's model when it starts and resumes", async (t) => {
  const { task } = openWorkspace(project)
  const id = '11111111-1111-4111-8111-111111111111'
  const env = { CLAUDE_CODE_SESSION_ID: id }
  project.concorde(['task', 'rebind', task, '--main', 'former'], { env })
  const started = runClaude(project, [], ['-p', 'Hello', '--session-id', id])
  t.match(started.received, /call ListAgents.*former\\", which was this conversation; 0 unanswered/)
  project.concorde(['task', 'report', task, '--text', 'Which limit?'])
  t.match(
    runClaude(project, [], ['-p', 'Again', '--resume', id]).received,
    'report 1: Which limit?',
  )
})
