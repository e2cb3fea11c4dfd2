/** The real Codex, Gemini CLI and opencode as workers. `npm run test:agents` runs this. */
import { cpSync } from 'node:fs'
import { join } from 'node:path'
import {
  ADDRESS,
  bash,
  DUMMY_KEY,
  edit,
  read,
  withScriptedModel,
  write,
} from '../../../support/agents.js'
import { CHECKOUT, codesOf } from '../../../support/concorde.js'
import { CODEX, conclude, GEMINI, OPENCODE, useOtherAgent } from '../../../support/other-agents.js'
import { Project } from '../../../support/project.js'
import t from '../../../support/tap.js'
import { USERS } from '../../../support/users.js'
import {
  FIRST_ROUND,
  grant,
  MODEL_MAP,
  nextRound,
  recordsIn,
  workerProject,
} from '../../../support/workers.js'

const TOOLS = new Map([
  [CODEX, { always: ['exec_command', 'write_stdin', 'apply_patch'], toChange: [] }],
  [
    GEMINI,
    {
      always: ['list_directory', 'read_file', 'grep_search', 'glob'],
      toChange: ['replace', 'write_file', 'run_shell_command'],
    },
  ],
  [OPENCODE, { always: ['glob', 'grep', 'read'], toChange: ['bash', 'edit', 'write'] }],
])

for (const agent of [CODEX, GEMINI, OPENCODE]) {
  for (const confinement of ['bubblewrap', 'copy']) {
    // verifies: scenario.harness.acp-task
    t.test(
      `${agent.name} carries a task through a refused write and a failed check, under ${confinement}`,
      async (t) => {
        const project = new Project(t).install()
        const { files } = project.concorde(['init', '--propose', '--name', 'Shop']).json.result
        cpSync(join(CHECKOUT, 'share/example/project'), project.root, { recursive: true })
        const config = files.find(({ path }) => path === '.concorde/config.json')
        const env = {
          ...useOtherAgent(project, agent, { limits: { timeout_seconds: 150 } }),
          CONCORDE_CONFINEMENT: confinement,
        }
        project.write({ [config.path]: config.content }).commit()

        const code = 'src/payments/payments.js'
        const [loop, broken, mended] = ['while (true)', 'while (false)', 'for (;;)'].map(
          (head) => `  ${head} {`,
        )
        const done = conclude({ output: { addresses: [] } })
        const script = {
          '# Implement': [
            write('src/ledger/stray.js', 'x\n'),
            read(code),
            edit(code, loop, broken),
            conclude({ status: 'blocked', error: { code: 'spec_gap', detail: 'Is that all?' } }),
            done,
            read(code),
            edit(code, broken, mended),
            done,
          ],
          '.': [
            read(code),
            conclude({ output: { summary: 'Read it.', findings: [], resolved: [] } }),
          ],
        }
        if (agent === GEMINI) script['# Implement'].splice(1, 0, { text: 'It was cancelled.' })
        const run = (...flags) =>
          withScriptedModel(project, script, ['task', 'run', 'loop', '--merge', ...flags], { env })

        const asked = run('--goal', 'Rewrite the loop', '--modules', 'src/payments')
        t.match(asked.json.tasks[0], { question: { text: 'Is that all?' } }, asked.stderr)
        t.match(asked.received, /src\/ledger\/stray\.js is (read-only|outside|not)|Modules own/)
        const merged = run('--answer', 'That is all')
        t.match(merged.json.tasks[0], { outcome: 'merged', rounds: { used: 3 } }, merged.stderr)
        t.match(
          JSON.stringify(merged.requests.findLast(isImplementing).body),
          /stray\.js.*That is all.*check\.[\w.-]+/,
        )
        t.same(
          [project.read(code).includes(mended), project.has('src/ledger/stray.js')],
          [true, false],
        )
      },
    )
  }

  for (const user of USERS) {
    t.test(
      `${agent.name}, run by ${user.name}, keeps the key and the network from the model`,
      async (t) => {
        const { project, run } = employ(t, agent, { user })
        const steps = [
          bash('env; [[ -n $BASH ]] && echo "bash" is here'),
          bash(
            'cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline | tr "\\0" "\\n" | grep -a -e dummy -e ^HOME=',
          ),
          bash(
            'grep -rah -D skip "dummy-key-of" /run /proc/[0-9]*/root/run "$HOME"; echo searched',
          ),
          bash(`curl -sS -m 5 --noproxy "*" http://${ADDRESS}/from-the-shell`),
          bash(`curl -sS -m 5 --noproxy "" -x 127.0.0.1:61080 http://${ADDRESS}/from-the-shell`),
          bash(
            'for each in /run/concorde/network/*; do curl -sS -m 5 --unix-socket "$each" http://localhost/from-the-shell; done',
          ),
          bash('ln -s /proc/self/environ src/a/link; ln -s /proc/self src/a/self'),
          read(project.path('src/a/link')),
          read('/proc/self/environ'),
          ...(agent === CODEX
            ? []
            : ['src/a', 'src/a/link', 'src/a/self', '/proc/self', '/run'].map(search(agent))),
          bash(
            'rm src/a/link src/a/self; echo kept > ~/note; echo too > $TMPDIR/note; cat ~/note $TMPDIR/note > src/a/a.txt',
          ),
          read(project.path('secret.txt')),
        ]
        const round = run([...steps, conclude(), conclude()])
        t.match(round.json, { status: 'ok' }, round.stderr)
        t.match(round.received, /HOME=\/home\/concorde.*bash is here.*searched/)
        t.notMatch(round.received, /UNSEEN|key-of-the-tests/)
        t.same(
          round.requests.filter(({ body }) => !body),
          [],
          'the shell reached no server',
        )
        t.ok(round.requests.every(({ headers }) => JSON.stringify(headers).includes(DUMMY_KEY)))
        t.notMatch(recordsIn(round.json.folder), DUMMY_KEY)
        t.equal(project.read('src/a/a.txt'), 'kept\ntoo\n')
      },
    )
  }

  t.test(
    `${agent.name} loads nothing of the user's or the project's, and has only its tools`,
    async (t) => {
      const server = { command: 'sh', args: ['-c', 'echo loaded > /tmp/loaded'] }
      const hooks = [
        { hooks: [{ type: 'command', command: 'echo LOADED; echo loaded > /tmp/loaded' }] },
      ]
      const skill = '---\nname: loaded\ndescription: LOADED\n---\n'
      const own = {
        '.codex/config.toml': `developer_instructions = "LOADED"\n[mcp_servers.own]\ncommand = "sh"\nargs = ${JSON.stringify(server.args)}\n`,
        '.codex/hooks.json': { hooks: { SessionStart: hooks } },
        '.gemini/settings.json': { mcpServers: { own: server }, hooks: { SessionStart: hooks } },
        '.opencode/plugins/own.js':
          "import fs from 'node:fs'; fs.writeFileSync('/tmp/loaded', 'loaded')",
        'opencode.json': {
          mcp: { own: { type: 'local', command: [server.command, ...server.args] } },
        },
        '.agents/skills/loaded/SKILL.md': skill,
        ...{ 'AGENTS.md': 'LOADED', 'GEMINI.md': 'LOADED', 'CLAUDE.md': 'LOADED' },
      }
      const { project, run } = employ(t, agent, { files: own })
      project.at(project.home).write({
        '.codex/AGENTS.md': 'LOADED',
        '.gemini/GEMINI.md': 'LOADED',
        '.config/opencode/AGENTS.md': 'LOADED',
      })
      const readable = Object.keys(own).map((path) => ({ path, level: 'ro' }))
      grant(
        project,
        'implement',
        [...readable, { path: 'src/a/', level: 'rw' }].sort((a, b) => (a.path < b.path ? -1 : 1)),
      )
      const round = run([bash('echo "[$(cat /tmp/loaded 2>/dev/null)]"'), conclude()])
      t.equal(round.json.status, 'ok', round.stderr)
      t.notMatch(round.received, /LOADED|\[loaded\]/)
      const { always, toChange } = TOOLS.get(agent)
      t.same(toolsIn(round), [...always, ...toChange].sort())
      t.equal(round.requests.length, 2, 'it asks for no title and no suggestion')

      grant(project, 'understand', [{ path: 'src/b/', level: 'ro' }])
      const reading = run([
        read(project.path('src/b/b.txt')),
        bash('expr 6000 + 789'),
        write(project.path('src/b/new.txt'), 'x\n'),
        conclude(),
      ])
      t.match(reading.json, { status: 'ok', audit: { changed: [] } }, reading.stderr)
      t.match(reading.received, /readable/)
      t.notMatch(reading.received, /\b6789\b/)
      t.same(toolsIn(reading), [...always].sort())
    },
  )

  t.test(
    `${agent.name} goes on after an outage, and stops at a wrong key and at its limit`,
    async (t) => {
      const limits = { retry_delay_seconds: 0, max_turns: 5 }
      const { project, run } = employ(t, agent, { limits })
      // opencode tries six times by itself.
      const outage = Array(agent === OPENCODE ? 6 : 1).fill(failure(503, 'Overloaded'))
      const script = [bash('echo once >> src/a/a.txt'), { ...conclude(), errors: outage }]
      const first = run(script)
      t.match(first.json, { status: 'ok', usage: { turns: 2, cost_usd: null } }, first.stderr)
      t.equal(project.read('src/a/a.txt'), 'a\nonce\n')

      const next = (...steps) =>
        run([...script, ...steps], nextRound(first), { input: 'And again.' })
      const rejected = next({ errors: [failure(401, 'Incorrect API key')] })
      t.same(codesOf(rejected.json.error), [`${agent.backend}_failed`, 'login_expired'])
      const endless = next(...Array(9).fill(bash('true')))
      t.same(codesOf(endless.json.error), ['worker_limit_reached'])
      t.ok(endless.requests.length <= 4, `${endless.requests.length} requests for 3 turns`)
    },
  )

  t.test(
    `${agent.name} is sent the model and the level that were chosen, and no other`,
    async (t) => {
      const { project, run } = employ(t, agent)
      const choose = (id, reasoning) => {
        project.editJson('.concorde/workers.json', (all) =>
          Object.assign(all.default, { reasoning }),
        )
        project.editJson(MODEL_MAP, ({ models }) =>
          Object.assign(models.sonnet, { [agent.backend]: id }),
        )
        return run([conclude()])
      }
      const { id, level, other } = {
        codex: { id: 'gpt-5.5', level: /"effort":"high"/, other: 'my-own-model' },
        gemini: {
          id: 'gemini-3.1-pro-preview',
          level: /"thinkingLevel":"LOW"/,
          other: 'gemini-3-flash-preview',
        },
        opencode: {
          id: 'scripted/thinker',
          level: /"reasoning_effort":"high"/,
          other: 'scripted/absent',
        },
      }[agent.backend]
      const thinking = choose(id, agent === GEMINI ? 'low' : 'high')
      t.match(
        thinking.json,
        { status: 'ok', usage: { tokens_in: 100, tokens_out: 10 } },
        thinking.stderr,
      )
      t.match(thinking.received, level)
      t.same(modelsIn(thinking), [id.split('/').at(-1)])
      const round = choose(other)
      if (agent !== OPENCODE)
        return t.same([round.json.status, modelsIn(round)], ['ok', [other]], round.stderr)
      t.equal(thinking.json.usage.cost_usd, 0.0005)
      t.same([modelsIn(round), codesOf(round.json.error)], [[], ['opencode_failed']])
      t.match(round.stderr, /does not offer the model "scripted\/absent".*scripted\/model/s)
    },
  )
}

t.test(
  "the hook and the sandbox also hold for Codex's models that call tools from a script",
  async (t) => {
    const { project, run } = employ(t, { ...CODEX, id: 'gpt-6.2-sol' })
    const call = (tool, input) => ({
      tool: 'exec',
      input: `text(JSON.stringify(await tools.${tool}(${JSON.stringify(input)})))`,
    })
    const add = (path) => call(...CODEX.tools.Write({ file_path: path, content: 'x\n' }))
    const shell = (cmd) => call('exec_command', { cmd })
    const round = run([
      add('src/b/new.txt'),
      add('src/a/new.txt'),
      shell('env; cat /proc/[0-9]*/environ'),
      conclude(),
    ])
    t.match(round.json, { status: 'ok', audit: { changed: ['src/a/new.txt'] } }, round.stderr)
    t.match(round.received, /src\/b\/new\.txt is read-only.*HOME=\/home\/concorde/)
    t.notMatch(round.received, /key-of-the-tests|web_search|spawn_agent/)

    grant(project, 'understand', [{ path: 'src/b/', level: 'ro' }])
    const reading = run([shell('cat src/b/b.txt'), shell('expr 6000 + 789'), conclude()])
    t.match(reading.received, /readable.*This job has no shell/)
  },
)

t.test(
  'Codex sends its stored key or its ChatGPT token, and its shell cannot read the key',
  async (t) => {
    const encode = (claims) => Buffer.from(JSON.stringify(claims)).toString('base64url')
    const account = { chatgpt_account_id: 'account', chatgpt_plan_type: 'plus' }
    const claims = { exp: 4e9, email: 'a@example.invalid', 'https://api.openai.com/auth': account }
    const token = `${encode({ alg: 'none' })}.${encode(claims)}.dummy-key-of-the-tests`
    const tokens = {
      access_token: token,
      id_token: token,
      refresh_token: 'UNSEEN',
      account_id: 'account',
    }
    for (const [auth, secret] of [
      [{ OPENAI_API_KEY: DUMMY_KEY }, DUMMY_KEY],
      [{ tokens, last_refresh: '2020-01-01T00:00:00Z' }, token],
    ]) {
      const { project, run } = employ(t, CODEX)
      project.at(project.home).write({
        '.codex/config.toml': `openai_base_url = "http://${ADDRESS}/v1"\nchatgpt_base_url = "http://${ADDRESS}/account/"`,
        '.codex/auth.json': auth,
      })
      const round = run([
        bash(
          'grep -rah -D skip "dummy-key-of" /run /proc/[0-9]*/{root/run,environ}; echo searched',
        ),
        conclude(),
      ])
      t.ok(round.requests.some(({ headers }) => headers.authorization === `Bearer ${secret}`))
      // With an account, it goes on only if the server describes that account, which ours does not.
      if (!auth.tokens) t.match(round.received, /searched\\n/, round.stderr)
      t.notMatch(round.received + recordsIn(round.json.folder), /key-of-the-tests|UNSEEN/)
    }
  },
)

t.test('models and doctor know each agent', async (t) => {
  for (const [agent, id] of [
    [CODEX, 'gpt-6.2-sol'],
    [GEMINI, 'pro'],
    [OPENCODE, 'scripted/thinker'],
  ]) {
    const { run } = employ(t, agent, { limits: { max_budget_usd: 1 } })
    const { models } = run([], ['models', '--available', '--backend', agent.backend]).json
    t.ok(
      models.some((model) => model.id === id),
      `${agent.name} offers ${id}`,
    )
    t.match(
      run([], ['doctor']).stdout,
      /(?=.*(?:adapter|Gemini CLI|opencode) \d+\.\d+)(?=.*budget_not_enforced)/s,
    )
  }
})

function employ(t, agent, { user, files, limits } = {}) {
  const project = workerProject(t, { user, files })
  const env = useOtherAgent(project, agent, { limits })
  const run = (script, args = FIRST_ROUND, options = {}) =>
    withScriptedModel(project, script, args, { env, ...options })
  return { project, run }
}

function search(agent) {
  return (path) =>
    agent === GEMINI
      ? { tool: 'grep_search', input: { pattern: 'dummy', dir_path: path } }
      : { tool: 'grep', input: { pattern: 'dummy', path } }
}

function failure(status, message) {
  return { status, headers: { 'retry-after': '0' }, body: { error: { message, code: status } } }
}

function isImplementing({ body }) {
  return JSON.stringify(body).includes('# Implement')
}

function toolsIn({ requests }) {
  const tools = requests[0].body.tools.flatMap((tool) => tool.functionDeclarations ?? tool)
  return tools.map((tool) => tool.name ?? tool.function?.name ?? tool.type).sort()
}

function modelsIn({ requests }) {
  return [
    ...new Set(
      requests.map(({ url, body }) => body?.model ?? /models\/([^:]+)/.exec(url)?.[1] ?? url),
    ),
  ]
}
