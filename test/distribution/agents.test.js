import { renameSync } from 'node:fs'
import { parse } from 'jsonc-parser'
import { parse as parseToml } from 'smol-toml'
import { CHECKOUT, DISPATCHER, SYSTEM_PATH } from '../support/concorde.js'
import { Project } from '../support/project.js'
import { importTypeScript } from '../support/source.js'
import t from '../support/tap.js'

const AGENTS = ['claude', 'codex', 'gemini', 'opencode', 'cursor', 'copilot']
const { listGuardHookEdits, MAIN_HOOK } = await importTypeScript(
  'lib/distribution/install/hooks.ts',
)
const { findAgentsInUse } = await importTypeScript('lib/distribution/install/choose-agents.ts')

const setup = (project, ...flags) =>
  project.concorde(['setup', '--no-checks', ...flags], { program: DISPATCHER })
const findProblems = (project) =>
  project.concorde(['doctor'], { program: DISPATCHER }).json.checks.find(({ id }) => id === 'hooks')
    .findings

/** Every hook of a settings file, as `[agent's event, shell line]`. */
const hooksIn = (text) =>
  Object.entries(parse(text.replace('\ufeff', '')).hooks).flatMap(([event, entries]) =>
    entries.flatMap((entry) => entry.hooks ?? entry).map((it) => [event, it.command ?? it.bash]),
  )

const OWN_HOOK = '{ "matcher": "x", "hooks": [{ "type": "command", "command": "lint" }] }'

const USERS_FILES = {
  'src/a/a.js': '',
  'AGENTS.md': '# Rules\r\n\r\nBe brief.\r\n',
  '.claude/settings.json': `{\n    "hooks": {\n        "Stop": [],\n        "PreToolUse": [\n            ${OWN_HOOK}\n        ]\n    }\n}\n`,
  '.codex/config.toml': '# ours\r\nmodel = "m"\r\n\r\n[mcp_servers.other]\r\ncommand = "x"',
  '.gemini/settings.json':
    '\ufeff// Team settings\r\n{\r\n\t"hooks": {},\r\n\t"mcpServers": {},\r\n\t"context": { "fileName": ["AGENTS.md"] } // shared\r\n}\r\n',
  'opencode.jsonc': '{\n  "mcp": {\n    // none yet\n  },\n  "theme": "dark", // why not\n}\n',
  '.cursor/hooks.json': '{ "version": 1 }',
}

// verifies: scenario.distribution.agents-come-and-go
t.test("the agents in use get the guard, and uninstall gives back the user's bytes", async (t) => {
  const project = new Project(t).write(USERS_FILES).commit()
  const first = setup(project).json
  t.has(first, { valid: true, agents: AGENTS.slice(0, 5) })
  t.match(first.notes[0], { fix: /\/hooks/ })
  t.same(setup(project, '--agents', 'Copilot').json.agents, AGENTS, 'a named agent is added')
  project.commit('Set up')
  t.has(setup(project).json, { installation: 'unchanged', valid: true, agents: AGENTS })
  t.equal(project.status(), '')

  t.same(hooksIn(project.read('.claude/settings.json'))[1], ['PreToolUse', 'lint'])
  t.match(project.read('.gemini/settings.json'), /\] } \/\/ shared\r\n}\r\n$/)
  t.notMatch(project.read('.gemini/settings.json'), /[^\r]\n|\n /, 'its line ends and tabs')
  t.match(project.read('opencode.jsonc'), /\/\/ none yet/)
  t.same(Object.keys(parseToml(project.read('.codex/config.toml')).mcp_servers), [
    'other',
    'concorde-spec',
  ])
  t.match(project.read('AGENTS.md'), /^# Rules.*concorde focus/s)
  t.match(project.read('CLAUDE.md'), /^@AGENTS\.md$/m, 'which the new file would hide')
  t.notOk(project.has('GEMINI.md'), 'since its settings name another file')
  t.same(findProblems(project), [])

  project
    .write({ '.opencode/plugins/concorde.js': '// emptied\n' })
    .write({ '.claude/settings.local.json': { disableAllHooks: true } })
    .editJson('.codex/hooks.json', ({ hooks }) => hooks.PreToolUse.pop())
  t.match(findProblems(project), [
    { code: 'hooks_missing', severity: 'warning', detail: /settings\.local\.json/ },
    { code: 'hooks_off', detail: /settings\.local\.json/ },
    { code: 'hooks_missing', detail: /\.codex\/hooks\.json/ },
    { code: 'hooks_missing', detail: /concorde\.js/ },
  ])
  project.write({ '.claude/settings.local.json': null })
  project.concorde(['update'], { program: DISPATCHER })
  t.equal(project.status(), '', 'update restores them')

  const dropped = project.concorde(['uninstall', '--agents', 'opencode,copilot'])
  t.same(dropped.json.removed, ['.github/hooks/concorde.json', '.opencode/plugins/concorde.js'])
  t.equal(project.read('opencode.jsonc'), USERS_FILES['opencode.jsonc'])
  t.has(setup(project).json, { valid: true, agents: ['claude', 'codex', 'gemini', 'cursor'] })

  project.concorde(['uninstall'])
  project.git('add', '--all')
  const left = project.git('diff', '--cached', '--name-only', 'HEAD^').split('\n')
  t.same(
    left.filter((path) => !/^(specs|\.concorde)\//.test(path)),
    [],
  )
  t.notOk(['.github', '.opencode', '.claude/settings.local.json'].some((path) => project.has(path)))
})

// verifies: scenario.distribution.teammate-not-blocked
t.test('the committed lines find Concorde, and never block where it is absent', async (t) => {
  const plain = new Project(t).write({ 'src/a/a.js': '' })
  renameSync(plain.root, `${plain.root} $it's`)
  const project = plain.at(`${plain.root} $it's`)
  t.has(setup(project, '--agents', AGENTS.join()).json, { valid: true })
  project.commit().git('worktree', 'add', '--quiet', '--detach', '../linked tree')
  project.git('clone', '--quiet', '.', '../clone')
  const dispatcher = '.concorde/framework/node_modules/concorde/dist/bin/concorde.cjs'
  const files = {
    claude: '.claude/settings.json',
    codex: '.codex/hooks.json',
    gemini: '.gemini/settings.json',
    cursor: '.cursor/hooks.json',
    copilot: '.github/hooks/concorde.json',
  }
  const lines = Object.entries(files).flatMap(([agent, file]) =>
    hooksIn(project.read(file))
      .filter(([, line]) => /guard .*(start|before-edit|stop)/.test(line))
      .map(([, line]) => ({ agent, line, event: /--event (\S+)/.exec(line)[1] })),
  )
  t.equal(lines.length, 15)
  // Gemini and Cursor run a hook in the root. The others run it where they were started.
  const call = (where, { agent, line }, env) =>
    where.run(['sh', '-c', line], {
      cwd: ['gemini', 'cursor'].includes(agent) ? '.' : 'src/a',
      env: { ...(agent === 'claude' && { CLAUDE_PROJECT_DIR: where.root }), ...env },
    })

  const initialize = '{"jsonrpc":"2.0","id":1,"method":"ping"}\n'
  const { command, args } = project.readJson('.mcp.json').mcpServers['concorde-spec']
  t.match(project.run([command, ...args], { cwd: 'src/a', input: initialize }).json, { id: 1 })

  // A stand-in for Node, since what matters here is what the line starts.
  const withNode = (script) => {
    project.write({ '../fake/node': `#!/bin/sh\n${script}\n` }).run(['chmod', '+x', '../fake/node'])
    return { PATH: `${project.path('../fake')}:${SYSTEM_PATH}` }
  }
  const echoing = withNode('echo "$@"')
  for (const where of [project, project.at(project.path('../linked tree'))]) {
    for (const hook of lines) {
      const { stdout } = call(where, hook, echoing)
      t.match(stdout, `${dispatcher} guard --agent ${hook.agent} --event ${hook.event}\n`)
    }
  }
  const [ofClaude] = lines
  t.has(call(project, ofClaude, { ...echoing, CONCORDE_TASK_SESSION: '1' }), { stdout: '' })

  const mayDeny = ({ agent, event }) =>
    ['claude', 'copilot'].includes(agent) && event === 'before-edit'
  const crashing = withNode('echo crashed >&2; exit 2')
  for (const hook of lines) {
    t.has(call(project, hook, crashing), { status: mayDeny(hook) ? 0 : 1, stderr: 'crashed\n' })
  }
  const clone = project.at(project.path('../clone'))
  for (const hook of lines) {
    const { status, stdout, stderr } = call(clone, hook)
    const isTold = /concorde install/.test(stderr)
    t.same([status, stdout, isTold], hook.event === 'start' ? [1, '', true] : [0, '', false])
  }
  const mainHook = { agent: 'claude', line: MAIN_HOOK.command }
  t.has(call(clone, mainHook), { status: 0, stderr: '' }, 'one message is enough')
})

t.test('hooks are added to any layout, kept current, and removed without a trace', async (t) => {
  const edits = listGuardHookEdits(CHECKOUT, 'gemini')
  const add = (text) => edits.reduce((rest, edit) => edit.add(rest, 'f'), text)
  const remove = (text) => edits.reduceRight((rest, edit) => edit.remove(rest, 'f'), text)
  for (const text of [
    '{"a":1}',
    '{\n  "a": 1 // one\n}\n',
    '{\n  "a": "http://x", /* one\n  two */\n}',
    '{\r\n\t"a": 1,\r\n\t// "b": 2\r\n}\r\n',
    `{\n  "hooks": {\n    "BeforeTool": [\n      ${OWN_HOOK} // mine\n    ],\n  },\n}\n`,
    `{ "hooks": { "BeforeTool": [${OWN_HOOK}, null] } /* end */ }`,
  ]) {
    const added = add(text)
    t.equal(hooksIn(added.replace(', null', '')).filter(([, line]) => line !== 'lint').length, 7)
    t.equal(add(added), added)
    t.equal(remove(added), text)
  }

  const current = add('')
  const timed = current.replace('"type": "command",', '"timeout": 5,\n"type": "command",')
  t.equal(add(timed), timed, "the user's own keys stay")
  const older = current.replace('write_file|', '').replaceAll(' || exit 1', '')
  t.equal(add(older), current)
  const doubled = JSON.parse(current)
  doubled.hooks.BeforeTool.push(...doubled.hooks.BeforeTool)
  doubled.hooks.AfterAgent[0].hooks.push({ command: 'lint' })
  const merged = add(JSON.stringify(doubled))
  t.equal(hooksIn(merged).length, 8)
  t.same(hooksIn(remove(merged)), [['AfterAgent', 'lint']])
  t.match(remove(current.replace('"BeforeTool": [', '"BeforeTool": [ // noted')), '// noted')
  for (const text of ['[]', '{"hooks": []}', '{"hooks": {"AfterTool": {}}}', '{"a": ']) {
    t.throws(() => add(text), { code: 'install_failed' })
  }
})

t.test("Concorde's own files are no sign of an agent", async (t) => {
  const project = new Project(t).install()
  const { created } = project.readJson('.concorde/install.json')
  t.same(findAgentsInUse(project.root, created), [])
  project.write({ '.claude/commands/a.md': '', '.github/copilot-instructions.md': '' })
  t.same(findAgentsInUse(project.root, created), ['claude', 'copilot'])
  t.match(setup(project, '--agents', 'cdex'), { status: 2, stderr: /Did you mean.*codex/ })
  t.equal(project.read('.concorde/install.json').includes('"agents"'), false)
})
