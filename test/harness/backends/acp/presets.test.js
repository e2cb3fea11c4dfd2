/** What each preset takes from the user's files, in process. No agent is started. */
import { mkdtempSync } from 'node:fs'
import { join } from 'node:path'
import { Project } from '../../../support/project.js'
import { importTypeScript } from '../../../support/source.js'
import t from '../../../support/tap.js'
import { recordsIn } from '../../../support/workers.js'

// tap takes minutes over a stack that names the bundle's data URL.
Error.stackTraceLimit = 0

const { BACKENDS } = await importTypeScript('lib/harness/backends/backends.ts')
const project = new Project(t)
const { PATH } = process.env
const [SOON, PAST] = [Date.now() + 3_600_000, 1000]
const jwt = (expiry) =>
  `head.${Buffer.from(JSON.stringify({ exp: expiry / 1000 })).toString('base64url')}.Sig9`
const chatGpt = (expiry) => ({
  '.codex/auth.json': { tokens: { access_token: jwt(expiry), refresh_token: 'UNSEEN' } },
})
const google = (expiry_date) => ({
  '.gemini/settings.json':
    '\uFEFF{ // mine\r\n"security": {"auth": {"selectedType": "oauth-personal"}}, "hooks": "UNSEEN" }',
  '.gemini/oauth_creds.json': {
    access_token: 'ya29.Access9',
    refresh_token: 'UNSEEN',
    expiry_date,
  },
})
const opencode = (expires) => ({
  '.local/share/opencode/auth.json': {
    openai: { type: 'oauth', access: 'Access-t0ken', refresh: 'UNSEEN', expires },
    other: { type: 'api', key: 'UNSEEN' },
  },
})

/** Returns the hosts and secrets, and all that the agent would be given. */
async function prepare(backend, id, files, env = {}) {
  const home = mkdtempSync(join(project.folder, 'home-'))
  project.at(home).write(files)
  for (const name of Object.keys(process.env).filter((each) => !/^_?TAP/.test(each)))
    delete process.env[name]
  const program = { [`CONCORDE_${backend.toUpperCase()}`]: '/bin/true' }
  Object.assign(process.env, { PATH, HOME: home, ...program, OTHER_API_KEY: 'UNSEEN', ...env })
  const grant = { task_type: 'implement', entries: [] }
  const agent = await BACKENDS[backend].prepare({ model: 'm', id, reasoning: null, grant })
  const folder = mkdtempSync(join(home, 'agent-'))
  const scratch = {
    folder: () => folder,
    file: () => project.at(home).write({ unused: '' }).path('unused'),
  }
  const paths = { prefix: '', inside: (path) => path, toInside: String, toOutside: String }
  const launch = agent.launch({
    root: project.root,
    grant,
    messages: [],
    conversation: home,
    scratch,
    paths,
  })
  const secrets = [...new Set(agent.secrets.map(({ value }) => value))]
  return {
    hosts: agent.access.network,
    secrets,
    given: JSON.stringify(launch.env) + recordsIn(folder),
  }
}

t.test("an agent gets the user's provider and key, and nothing else of the user's", async (t) => {
  const ownProvider = {
    '.codex/config.toml': `profile = "work"\nnotify = ["UNSEEN"]\n[profiles.work]\nmodel_provider = "own"
[model_providers.own]\nbase_url = "https://own.example/v1"\nenv_key = "OWN"\n[mcp_servers.x]\ncommand = "UNSEEN"`,
    ...chatGpt(SOON),
  }
  const ownConfig = {
    '.config/opencode/config.json': {
      provider: { own: { options: { baseURL: 'https://old.example' } } },
    },
    '.config/opencode/opencode.jsonc': {
      plugin: ['UNSEEN'],
      provider: {
        own: { options: { baseURL: '{env:AT}', apiKey: '{file:key}' } },
        other: { name: 'UNSEEN' },
      },
    },
    '.config/opencode/key': 'File-k3y-1\n',
  }
  const catalogue = {
    '.cache/opencode/models.json': {
      own: { id: 'own', api: 'https://own.example/v1', env: ['OWN_TOKEN'] },
    },
  }
  const gateway = { OPENAI_API_KEY: 'Env-k3y-22', OPENAI_BASE_URL: 'https://own.example/v1' }
  for (const [[backend, id, files, env], hosts, secret] of [
    [['codex', 'm', chatGpt(SOON), gateway], ['chatgpt.com:443'], jwt(SOON)],
    [
      ['codex', 'm', chatGpt(PAST), { CODEX_API_KEY: 'Env-k3y-11' }],
      ['api.openai.com:443'],
      'Env-k3y-11',
    ],
    [['codex', 'm', {}, gateway], ['own.example:443'], 'Env-k3y-22'],
    [['codex', 'm', ownProvider, { OWN: 'Env-k3y-33' }], ['own.example:443'], 'Env-k3y-33'],
    [
      ['gemini', 'pro', { '.gemini/.env': 'GEMINI_API_KEY="File-k3y-2"\r\nX=UNSEEN' }],
      ['generativelanguage.googleapis.com:443'],
      'File-k3y-2',
    ],
    [
      ['gemini', 'pro', google(SOON), { GEMINI_API_KEY: 'UNSEEN' }],
      ['cloudcode-pa.googleapis.com:443', 'www.googleapis.com:443'],
      'ya29.Access9',
    ],
    [
      ['opencode', 'openai/m', opencode(SOON)],
      ['api.openai.com:443', 'chatgpt.com:443'],
      'Access-t0ken',
    ],
    [
      ['opencode', 'own/m', ownConfig, { AT: 'https://own.example/v1' }],
      ['own.example:443'],
      'File-k3y-1',
    ],
    [
      ['opencode', 'own/a/b', catalogue, { OWN_TOKEN: 'Env-k3y-44' }],
      ['own.example:443'],
      'Env-k3y-44',
    ],
  ]) {
    const prepared = await prepare(backend, id, files, env)
    t.strictSame([prepared.hosts, prepared.secrets], [hosts, [secret]], `${backend} with ${secret}`)
    t.match(prepared.given, secret)
    t.notMatch(prepared.given, /UNSEEN|old\.example/)
  }
})

t.test('a login that cannot be passed on is refused, and no other is used', async (t) => {
  const keys = { OPENAI_API_KEY: 'Env-k3y-11', GEMINI_API_KEY: 'Env-k3y-22' }
  for (const [backend, id, files, code] of [
    ['codex', 'm', chatGpt(PAST), 'login_expiring'],
    ['codex', 'm', { '.codex/config.toml': 'model_provider = "amazon-bedrock"' }, 'login_missing'],
    ['codex', 'm', { '.codex/config.toml': 'model_provider = own' }, 'login_missing'],
    ['gemini', 'pro', google(PAST), 'login_expiring'],
    [
      'gemini',
      'pro',
      { '.gemini/settings.json': { security: { auth: { selectedType: 'vertex-ai' } } } },
      'login_missing',
    ],
    ['opencode', 'openai/m', opencode(PAST), 'login_expiring'],
    ['opencode', 'own/m', { '.config/opencode/opencode.json': '{"provider": ' }, 'login_missing'],
    ['opencode', 'm', {}, 'model_map_invalid'],
  ]) {
    const refused = await prepare(backend, id, files, keys).catch((error) => error.code)
    t.equal(refused, code, `${backend} ${JSON.stringify(files)}`)
  }
})
