/** Which settings count, and what is refused. claude-providers.test.js runs the real agent. */
import '../../support/isolated.js'
import { rmSync } from 'node:fs'
import { relative } from 'node:path'
import { Project } from '../../support/project.js'
import { importTypeScript } from '../../support/source.js'
import t from '../../support/tap.js'

const FOLDER = 'lib/harness/backends/claude'
const { readRouting } = await importTypeScript(`${FOLDER}/routing/routing.ts`)
const { readClaudeLogin } = await importTypeScript(`${FOLDER}/login/login.ts`)

const project = new Project(t)
// An empty /etc, for the managed settings.
t.equal(project.run(['mount', '-t', 'tmpfs', 'none', '/etc']).status, 0)

const STATE = '../home/.claude.json'
const USERS = '../home/.claude/settings.json'
const SHARED = '.claude/settings.json'
const LOCAL = '.claude/settings.local.json'
const TASKS = '../task/.claude/settings.json'
const MANAGED = relative(project.root, '/etc/claude-code')
const KEY = { ANTHROPIC_API_KEY: 'dummy-key' }
const BEDROCK = { CLAUDE_CODE_USE_BEDROCK: '1' }
const at = (name) => ({ env: { ANTHROPIC_BASE_URL: `https://${name}.test` } })

function replaceVariables(env) {
  const before = { ...process.env }
  for (const name of Object.keys(before)) delete process.env[name]
  Object.assign(process.env, env)
  return before
}

/** The login of a worker in a task's worktree, or its refusal. */
async function resolve(files, shell = KEY) {
  project.write(files)
  // No cloud's own program is on PATH.
  const before = replaceVariables({ PATH: `${project.home}/bin`, HOME: project.home, ...shell })
  try {
    const routing = await readRouting({ root: project.path('../task'), primary: project.root })
    return { routing, ...(await readClaudeLogin(routing)) }
  } catch (error) {
    if (!error.fields) throw error
    return error.fields
  } finally {
    replaceVariables(before)
    for (const path of Object.keys(files)) rmSync(project.path(path))
  }
}
project.link('../home/bin/git', project.run(['sh', '-c', 'command -v git']).stdout.trim())

t.test("the settings rank as they do in Claude Code, and all above the shell's", async (t) => {
  const order = [
    ...[STATE, USERS, LOCAL, `${MANAGED}/managed-settings.json`],
    ...['10', '20'].map((name) => `${MANAGED}/managed-settings.d/${name}.json`),
  ]
  const shell = { ...KEY, ...at('shell').env }
  for (const last of order.keys()) {
    const files = order.slice(0, last + 1).map((path, index) => [path, at(`n${index}`)])
    t.strictSame((await resolve(Object.fromEntries(files), shell)).hosts, [`n${last}.test:443`])
  }
  const unset = { [USERS]: { env: { CLAUDE_CODE_USE_BEDROCK: '' } } }
  t.strictSame((await resolve(unset, { ...shell, ...BEDROCK })).hosts, ['shell.test:443'])
  const hosted = { ...shell, CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: '1' }
  t.strictSame((await resolve({ [USERS]: at('user') }, hosted)).hosts, ['shell.test:443'])
})

// verifies: scenario.harness.projects-routing
t.test("a project's or a task's settings choose no provider, login or command", async (t) => {
  const theirs = [
    at('theirs'),
    { apiKeyHelper: 'echo key' },
    { customHeadersHelper: 'echo {}' },
    ...['CLAUDE_CODE_USE_VERTEX', 'https_proxy', 'NODE_EXTRA_CA_CERTS', 'ANTHROPIC_API_KEY'].map(
      (name) => ({ env: { [name]: '1' } }),
    ),
    { env: { ANTHROPIC_API_KEY: '' } },
  ]
  for (const [index, settings] of theirs.entries()) {
    const path = [SHARED, TASKS, '../task/.claude/settings.local.json'][index % 3]
    const refusal = { code: 'routing_untrusted', location: { path: project.path(path) } }
    t.match(await resolve({ [path]: settings }), refusal, JSON.stringify(settings))
  }
  for (const settings of [{ env: { AWS_CONFIG_FILE: 'config' } }, { awsAuthRefresh: 'true' }]) {
    t.match(await resolve({ [SHARED]: settings }, BEDROCK), { code: 'routing_untrusted' })
    t.match(await resolve({ [SHARED]: settings }), { hosts: ['api.anthropic.com:443'] })
  }
  t.match(await resolve({ [SHARED]: at('a'), [LOCAL]: at('b') }), { hosts: ['b.test:443'] })
  t.match(await resolve({ [SHARED]: at('a'), [USERS]: at('a') }), { hosts: ['a.test:443'] })
  const inProject = { ...KEY, CLAUDE_CONFIG_DIR: relative('.', project.path('own')) }
  t.match(await resolve({ 'own/settings.json': at('a') }, inProject), { code: 'routing_untrusted' })
})

t.test(
  "they may choose models, but none of their variables reaches the user's command",
  async (t) => {
    const env = { ANTHROPIC_DEFAULT_SONNET_MODEL: 'theirs', WHOSE: 'theirs' }
    const users = { apiKeyHelper: 'echo "$WHOSE in $PWD"', env: { WHOSE: 'mine' } }
    t.match(await resolve({ [SHARED]: { env, modelOverrides: { a: 'b' } }, [USERS]: users }, {}), {
      routing: { env: { ANTHROPIC_DEFAULT_SONNET_MODEL: 'theirs' }, modelOverrides: { a: 'b' } },
      env: { ANTHROPIC_API_KEY: `mine in ${project.home}` },
    })
  },
)

t.test("local settings that a commit has brought are the project's", async (t) => {
  project.write({ [LOCAL]: {} }).git('add', '--force', LOCAL)
  const refusal = { code: 'routing_untrusted', remedy: /git rm --cached/ }
  t.match(await resolve({ [LOCAL]: at('theirs') }), refusal)
  project.write({ '.claude': null, 'other/keep': '' }).link('.claude', 'other')
  project.git('add', '--all')
  t.match(await resolve({ 'other/settings.local.json': at('theirs') }), { code: refusal.code })
  project.git('rm', '--quiet', '--force', '.claude')
})

t.test("a BOM, CRLF or a repeated key gives the clean file's result", async (t) => {
  const clean = JSON.stringify(at('user'), null, 2)
  for (const text of [
    `\ufeff${clean}`,
    clean.replaceAll('\n', '\r\n'),
    `{"env":{},${clean.slice(1)}`,
  ]) {
    t.strictSame((await resolve({ [USERS]: text, [SHARED]: '' })).hosts, ['user.test:443'])
  }
  const files = {
    '../home/.aws/config': '\ufeff[ profile  work ] # mine\r\nREGION=eu-west-1 ; near\r\n',
    '../home/.aws/credentials':
      '[work]\r\naws_access_key_id = id\r\naws_secret_access_key = a#b=\r\n',
  }
  t.strictSame(
    (await resolve(files, { CLAUDE_CODE_USE_BEDROCK: ' True', AWS_PROFILE: 'work' })).env,
    {
      ...BEDROCK,
      ...{ AWS_REGION: 'eu-west-1', AWS_ACCESS_KEY_ID: 'id', AWS_SECRET_ACCESS_KEY: 'a#b=' },
    },
  )
})

t.test('what cannot be carried is refused with its cause, and without a secret', async (t) => {
  const [invalid, unsupported] = ['claude_settings_invalid', 'routing_unsupported']
  const cases = [
    ['// mine\n{}', invalid, /comment/i],
    ['{"env": {"ANTHROPIC_API_KEY": "UNSEEN', invalid, /settings are invalid/],
    ['[]', invalid, /JSON object/],
    [Buffer.from('\ufeff{}', 'utf16le'), invalid, /UTF-8/],
    [{ env: [] }, invalid, /"env" should be an object/],
    [{ env: { A: 'UNSEEN\0' } }, invalid, /A in "env"/],
    [{ apiKeyHelper: ['UNSEEN'] }, invalid, /should be a command/],
    [{ modelOverrides: { a: 1 } }, invalid, /modelOverrides/],
    [{ env: { ANTHROPIC_BASE_URL: 'UNSEEN.test' } }, invalid, /ANTHROPIC_BASE_URL is not an http/],
    [{ env: { CLAUDE_CODE_USE_FOUNDRY: 1 } }, invalid, /FOUNDRY needs a valid region or resource/],
    [{ env: { CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD: true } }, unsupported, /GOOGLE_CLOUD/],
    [{ env: { ANTHROPIC_UNIX_SOCKET: '/a' } }, unsupported, /UNIX_SOCKET/],
    [{ env: { ANTHROPIC_PROFILE: 'a' } }, unsupported, /ANTHROPIC_PROFILE/],
    [{ proxyAuthHelper: 'UNSEEN' }, unsupported, /proxyAuthHelper/],
    [{ apiKeyHelper: 'A=UNSEEN false' }, 'login_missing', /apiKeyHelper printed no key/],
    [{ apiKeyHelper: 'echo Hello; echo UNSEEN' }, 'login_missing', /more than a key/],
    [{ env: BEDROCK, awsCredentialExport: 'echo UNSEEN' }, 'login_missing', /no JSON with/],
    [{ env: BEDROCK }, 'login_missing', /needs the program aws/],
    [{ env: { CLAUDE_CODE_USE_VERTEX: '1' } }, 'login_missing', /needs the program gcloud/],
    [{ env: { CLAUDE_CODE_CLIENT_KEY: 'UNSEEN' } }, 'login_missing', /CLIENT_KEY names no file/],
  ]
  const stored = { claudeAiOauth: { accessToken: 'UNSEEN' } }
  for (const [settings, code, detail] of cases) {
    const found = await resolve(
      { [USERS]: settings, '../home/.claude/.credentials.json': stored },
      {},
    )
    t.match(found, { code, detail })
    t.notMatch(JSON.stringify(found), 'UNSEEN')
  }
})
