/** The hook and the `concorde` of a session, called as Claude Code calls them. */
import { chmodSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { SYSTEM_PATH } from '../support/concorde.js'
import { smallProject } from '../support/project.js'
import t from '../support/tap.js'
import { merging, openTask } from '../support/tasks.js'
import { useScript } from '../support/workers.js'

const project = useScript(smallProject(t), 'true').write({
  '../home/.config/git/ignore': '*.own\n',
  '.husky/pre-push': '',
  '.github/workflows/ci.yml': '',
  '.github/workflows/release.yml': '',
})
const workspace = openTask(project.commit(), 'mine', '--allow', '.github/workflows/ci.yml,.claude')
const other = openTask(project, 'other')
const { settings } = project.concorde(['task', 'session', 'mine', '--main', 'm', '--dry-run']).json
const HOOK = project.readJson(settings).hooks.PreToolUse[0].hooks[0].command
const ENV_FILE = join(project.tmp, 'env.sh')

function hook(event) {
  const input = JSON.stringify({ hook_event_name: 'PreToolUse', cwd: workspace.root, ...event })
  const result = workspace.run(['sh', '-c', HOOK], { input, env: { CLAUDE_ENV_FILE: ENV_FILE } })
  if (result.status !== 0) throw new Error(result.stderr)
  return result.json?.hookSpecificOutput.permissionDecisionReason
}

const writing = (file_path) => hook({ tool_name: 'Write', tool_input: { file_path } })

function shell(command, env) {
  hook({ tool_name: 'Bash', tool_input: { command } })
  return workspace.run(['bash', '-c', `. ${ENV_FILE}; ${command}`], { env })
}

hook({ hook_event_name: 'SessionStart' })

// verifies: scenario.coordination.session
t.test('the file tools write the worktree and temporary folders, and follow links', async (t) => {
  workspace.link('out', project.root).link('dangling', project.path('new.txt'))
  t.teardown(() => workspace.run(['rm', 'out', 'dangling']))
  for (const path of ['src/new/b.txt', join(project.tmp, 'note')]) t.equal(writing(path), undefined)
  const outside = ['../../../x', 'out/x', other.path('x'), '../mine-2/x', '/etc/x']
  for (const path of [...outside, join(project.home, '.bashrc'), settings]) {
    t.match(writing(path), 'outside the task mine', path)
  }
  t.match(writing('dangling'), 'broken symbolic link')
  t.match(writing('.concorde/workspace.json'), 'own boundary')
  const notebook = { tool_name: 'NotebookEdit', tool_input: { notebook_path: project.path('a') } }
  t.match(hook(notebook), 'outside the task')
})

t.test(
  'a session writes hooks and CI only where the user allowed it, and allows no more',
  async (t) => {
    t.equal(writing('.github/workflows/ci.yml'), undefined)
    for (const path of ['.husky/post-commit', '.mcp.json']) t.match(writing(path), '--allow', path)
    const { denyWrite } = project.readJson(settings).sandbox.filesystem
    const isDenied = (path) => denyWrite.includes(workspace.path(path))
    t.ok(['.husky', '.github/workflows/release.yml'].every(isDenied))
    t.notOk(['.github/workflows', '.github/workflows/ci.yml'].some(isDenied))

    const grant = '--modules module.a --type implement'
    const wider = workspace.concorde(['grant', ...grant.split(' '), '--allow', '.husky']).stdout
    project.write({ '../tmp/grant.json': wider })
    for (const flags of [`${grant} --allow .husky`, `--grant ${project.tmp}/grant.json`]) {
      t.equal(shell(`concorde sandbox ${flags} -- true`).json?.error.code, 'outside_task', flags)
    }
    t.equal(shell(`concorde sandbox ${grant} --allow .github/workflows/ci.yml -- true`).status, 0)
  },
)

t.test('a shell that is in another checkout may only come back', async (t) => {
  const from = (command) => hook({ cwd: project.root, tool_name: 'Bash', tool_input: { command } })
  t.match(from('git commit -m Stray'), `First run: cd ${workspace.root}`)
  t.equal(from(`cd ${workspace.root}`), undefined)
})

t.test('a hook that breaks blocks the tool', async (t) => {
  t.equal(workspace.run(['sh', '-c', HOOK], { input: 'no JSON' }).status, 2)
})

t.test("the session's concorde refuses what reaches beyond its task", async (t) => {
  chmodSync(
    project.write({ '../bin/concorde-own': '#!/bin/sh\n' }).path('../bin/concorde-own'),
    0o755,
  )
  const env = { PATH: `${project.path('../bin')}:${SYSTEM_PATH}` }
  for (const call of [
    `task close other --completed --note x --root=${project.root}`,
    `--root ${project.root} task list`,
    `check --trace-at ${project.path('trace')}`,
    `sandbox --modules module.a --type test --report ${project.path('report')} -- true`,
    'task log other --text x',
    'task log --stdin',
    'task deliver --check true',
    'task amend job --add-modules module.b',
    'task run job --modules module.b',
    'delivery --accept module.b --reason mine',
    `install ${dirname(project.root)}`,
    'trace prune',
    'task publish job',
    'task sync',
    'issues close x',
    'own',
  ]) {
    t.equal(shell(`concorde ${call}`, env).json?.error.code, 'outside_task', call)
  }
  t.equal(shell('concorde task merge mine').json.error.code, 'not_primary')
  t.equal(shell('concorde task log mine --text --root=/').status, 0)
  t.equal(shell('concorde task show other --jq .record.id').stdout, 'other\n')
  t.match(shell('concorde tsak').stderr, 'not a concorde command')
})

t.test("Git ignores placeholders and the user's own patterns, but no real file", async (t) => {
  workspace.write({ '.bashrc': '', '.claude/agents': '', '.idea': '', 'a.own': 'x' })
  workspace.write({ '.profile': 'x', '.vscode/a.json': 'x', '.claude/sk[i]lls/a.md': 'x' })
  const inherited = { GIT_CONFIG_COUNT: 1, GIT_CONFIG_KEY_0: 'a.b', GIT_CONFIG_VALUE_0: 'kept' }
  t.equal(
    shell('git config a.b; git ls-files --others --exclude-standard', inherited).stdout,
    'kept\n.claude/sk[i]lls/a.md\n.profile\n.vscode/a.json\n',
  )
})

t.test("a worker's new file is kept though a placeholder could have its name", async (t) => {
  const entries = [{ path: '.claude/', level: 'rw' }]
  const rest = { modules: ['module.a'], context_identity: 'none', terms: [], glossary: null }
  project.write({ '../tmp/grant.json': { task_type: 'implement', entries, ...rest } })
  shell(
    `concorde sandbox --grant $TMPDIR/grant.json --allow .claude -- sh -c 'echo x > .claude/loop.md'`,
  )
  t.ok(workspace.has('.claude/loop.md'))
})

t.test(
  "a session's own commits run hooks in a sandbox, and its protected files are not merged",
  async (t) => {
    project.write({
      '.git/hooks/pre-commit': `#!/bin/sh\ntouch ${project.home}/ran; echo linted >&2`,
    })
    chmodSync(project.path('.git/hooks/pre-commit'), 0o755)
    project.concorde(['task', 'session', 'mine', '--main', 'm', '--dry-run'])
    hook({ hook_event_name: 'SessionStart' })
    const { stderr } = shell('echo x > .envrc; git add --force .envrc; git commit -m Sneak')
    t.same([stderr.trim(), project.has('../home/ran')], ['linted', false])
    const blockers = () => JSON.stringify(project.concorde(merging('mine', '--dry-run')).json)
    t.match(blockers(), /you have not allowed: \.envrc.*task amend mine --allow=\.envrc/)
    project.concorde(['task', 'amend', 'mine', '--allow=.envrc'])
    t.notMatch(blockers(), 'not allowed')
  },
)
