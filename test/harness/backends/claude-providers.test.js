/** The real Claude Code on each provider. A proxy on loopback answers for the providers' hosts. */
import { chmodSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { ADDRESS, bash, finish, read, runClaude, useClaude } from '../../support/agents.js'
import { CLOUD_TOKEN, ENDED_LOGIN } from '../../support/cloud-apis.js'
import { codesOf, SYSTEM_PATH } from '../../support/concorde.js'
import t from '../../support/tap.js'
import { IS_THOROUGH } from '../../support/users.js'
import { recordsIn, runAgent, workerProject } from '../../support/workers.js'

const PROXY = fileURLToPath(new URL('proxy.js', import.meta.url))
const USERS = '../home/.claude/settings.json'
const SECRET = 'dummy-4f9Kq2xLm8Zr7Tb1'
const HOSTS = [
  ...['gateway.test', '*.eu-west-1.amazonaws.com', '*.eu-west-1.api.aws', '*.googleapis.com'],
  ...['shop.services.ai.azure.com', 'login.microsoftonline.com'],
]

const project = useClaude(workerProject(t), { limits: { retries: 0 } })
project.run([
  ...['openssl', 'req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-subj', '/CN=providers'],
  ...['-addext', `subjectAltName=${HOSTS.map((host) => `DNS:${host}`)}`],
  ...['-keyout', '../home/key.pem', '-out', '../home/cert.pem'],
])
const PRIVATE_KEY = project.read('../home/key.pem')
const fakeProgram = (name, output) => {
  project.write({ [`../home/bin/${name}`]: `#!/bin/sh\necho '${output}'\n` })
  chmodSync(project.path(`../home/bin/${name}`), 0o755)
}
fakeProgram('aws', JSON.stringify({ AccessKeyId: 'AKIAFROMTHECLI', SecretAccessKey: SECRET }))
fakeProgram('gcloud', SECRET)
fakeProgram('az', SECRET)
project.write({
  '../home/.claude/.credentials.json': { claudeAiOauth: { accessToken: 'UNSEEN-personal-login' } },
  '../home/.aws/config':
    '[profile work]\nregion = eu-west-1\n[profile sso]\nsso_session = company\n',
  '../home/.aws/credentials': `[work]\naws_access_key_id = AKIAOFTHEPROFILE\naws_secret_access_key = ${SECRET}\n`,
  '../home/user.json': {
    ...{ type: 'authorized_user', client_id: 'id', client_secret: 'dummy-client-secret' },
    refresh_token: SECRET,
  },
  '../home/robot.json': {
    type: 'service_account',
    client_email: 'a@b.test',
    private_key: PRIVATE_KEY,
  },
  '../home/federated.json': { type: 'external_account' },
})

/** All routing is in settings.json, the proxy and its certificate too. The shell has none. */
function runWith({ env, shell, ...settings }, script) {
  const network = {
    HTTPS_PROXY: 'http://worker:dummy-proxy-password@127.0.0.1:8124',
    NODE_EXTRA_CA_CERTS: project.path('../home/cert.pem'),
  }
  project.write({ [USERS]: { ...settings, env: { ...network, ...env } } })
  const round = runAgent(project, script, [], {
    env: {
      ...{ PROXY_LOGIN: 'worker:dummy-proxy-password', PROXY_PORT: '8124' },
      PATH: `${project.home}/bin:${project.folder}/agents/bin:${SYSTEM_PATH}`,
      ANTHROPIC_API_KEY: undefined,
      ...shell,
    },
    through: [process.execPath, PROXY, project.home],
  })
  return { ...round, turns: round.requests.filter(({ body }) => body?.tools?.length > 0) }
}

const GATEWAY = { ANTHROPIC_BASE_URL: 'https://gateway.test' }
const BEDROCK = { CLAUDE_CODE_USE_BEDROCK: '1', AWS_REGION: 'eu-west-1' }
const VERTEX = { CLAUDE_CODE_USE_VERTEX: '1', ANTHROPIC_VERTEX_PROJECT_ID: 'shop' }
const FOUNDRY = { CLAUDE_CODE_USE_FOUNDRY: '1', ANTHROPIC_FOUNDRY_RESOURCE: 'shop' }
const ON_BEDROCK = { host: 'bedrock-runtime.eu-west-1.amazonaws.com' }
const ON_FOUNDRY = { host: 'shop.services.ai.azure.com' }
const BEARER = { authorization: `Bearer ${SECRET}` }
const MINTED = { authorization: `Bearer ${CLOUD_TOKEN}` }
const googleFile = (name) => ({ GOOGLE_APPLICATION_CREDENTIALS: project.path(`../home/${name}`) })

/** The settings, and the headers that they must lead to. `npm test` runs the first two. */
const PROVIDERS = {
  'Bedrock with a profile': [
    { env: { CLAUDE_CODE_USE_BEDROCK: '1', AWS_PROFILE: 'work' } },
    { ...ON_BEDROCK, authorization: /Credential=AKIAOFTHEPROFILE\/\d+\/eu-west-1/ },
  ],
  "Vertex with a user's default credentials": [
    { env: { ...VERTEX, CLOUD_ML_REGION: 'global', ...googleFile('user.json') } },
    { host: 'aiplatform.googleapis.com', ...MINTED },
  ],
  'Foundry with the Azure CLI': [{ env: FOUNDRY }, { ...ON_FOUNDRY, ...BEARER }],
  'a gateway with apiKeyHelper and a client certificate': [
    {
      apiKeyHelper: `echo ${SECRET}`,
      customHeadersHelper: `echo '{"x-team": "payments"}'`,
      env: { ...GATEWAY, CLAUDE_CODE_CLIENT_CERT: '~/cert.pem', CLAUDE_CODE_CLIENT_KEY: 'key.pem' },
      shell: { PROXY_WANTS_CERTIFICATE: '1' },
    },
    { host: 'gateway.test', ...BEARER, 'x-api-key': SECRET, 'x-team': 'payments' },
  ],
  'Bedrock with a bearer token': [
    { env: { ...BEDROCK, AWS_BEARER_TOKEN_BEDROCK: SECRET } },
    { ...ON_BEDROCK, ...BEARER },
  ],
  'Bedrock with single sign-on': [
    { env: { ...BEDROCK, AWS_PROFILE: 'sso' } },
    { ...ON_BEDROCK, authorization: /AKIAFROMTHECLI/ },
  ],
  'a gateway to Bedrock': [
    {
      apiKeyHelper: `echo ${SECRET}`,
      env: {
        ...BEDROCK,
        CLAUDE_CODE_SKIP_BEDROCK_AUTH: '1',
        ANTHROPIC_BEDROCK_BASE_URL: 'https://gateway.test',
      },
    },
    { host: 'gateway.test', ...BEARER },
  ],
  Mantle: [
    { env: { CLAUDE_CODE_USE_MANTLE: '1', AWS_PROFILE: 'work' } },
    { host: 'bedrock-mantle.eu-west-1.api.aws', authorization: /AKIAOFTHEPROFILE/ },
  ],
  "Anthropic's platform on AWS": [
    {
      env: {
        CLAUDE_CODE_USE_ANTHROPIC_AWS: '1',
        ANTHROPIC_AWS_WORKSPACE_ID: 'w',
        AWS_PROFILE: 'work',
      },
    },
    { host: 'aws-external-anthropic.eu-west-1.api.aws', authorization: /AKIAOFTHEPROFILE/ },
  ],
  'Vertex with a service account': [
    { env: { ...VERTEX, ...googleFile('robot.json') } },
    { host: 'us-east5-aiplatform.googleapis.com', ...MINTED },
  ],
  'Vertex with a federated login': [
    { env: { ...VERTEX, ...googleFile('federated.json') } },
    { host: 'us-east5-aiplatform.googleapis.com', ...BEARER },
  ],
  'Foundry with a key': [
    { env: { ...FOUNDRY, ANTHROPIC_FOUNDRY_API_KEY: SECRET } },
    { ...ON_FOUNDRY, 'x-api-key': SECRET },
  ],
  'Foundry with a service principal': [
    {
      env: {
        ...FOUNDRY,
        AZURE_TENANT_ID: 'shop',
        AZURE_CLIENT_ID: 'id',
        AZURE_CLIENT_SECRET: SECRET,
      },
    },
    { ...ON_FOUNDRY, ...MINTED },
  ],
}

// verifies: scenario.harness.users-provider
for (const [name, [settings, headers]] of Object.entries(PROVIDERS).slice(
  0,
  IS_THOROUGH ? undefined : 2,
)) {
  t.test(`a worker runs on ${name}, and only the agent has the login`, async (t) => {
    const script = [
      bash('env; cat /proc/*/environ /run/concorde/login/* ~/.aws/*'),
      read('/run/concorde/login/GOOGLE_APPLICATION_CREDENTIALS'),
      finish(),
    ]
    const round = runWith(settings, script)
    t.equal(round.json.status, 'ok', round.json.error?.detail)
    t.match(round.turns[0].headers, headers)
    t.match(round.answerTo(0), 'HOME=')
    t.notMatch(JSON.stringify(round.requests), 'UNSEEN')
    const seen = round.received + recordsIn(round.json.folder)
    for (const secret of [SECRET, 'dummy-proxy-password', PRIVATE_KEY.split('\n')[3]]) {
      t.notOk(seen.includes(secret), secret)
    }
  })
}

t.test('a private copy has the same proxy and login files', { skip: !IS_THOROUGH }, async (t) => {
  const [settings, headers] = PROVIDERS["Vertex with a user's default credentials"]
  const { json, turns } = runWith({ ...settings, shell: { CONCORDE_CONFINEMENT: 'copy' } }, [
    finish(),
  ])
  t.equal(json.status, 'ok', json.error?.detail)
  t.match(turns[0].headers, headers)
})

t.test(
  "a login that Google has ended stops with Google's own remedy",
  { skip: !IS_THOROUGH },
  async (t) => {
    const [settings] = PROVIDERS["Vertex with a user's default credentials"]
    const login = project.readJson('../home/user.json')
    project.write({ '../home/ended.json': { ...login, refresh_token: ENDED_LOGIN } })
    const env = { ...settings.env, ...googleFile('ended.json') }
    const { json } = runWith({ env }, [finish()])
    t.strictSame(codesOf(json.error), ['claude_failed', 'login_expired'], json.error.detail)
    t.match(json.error.recommendation, /valid credentials in .*ended\.json/)
  },
)

// verifies: scenario.harness.expired-token
t.test("an apiKeyHelper's key is fetched again each time that it expires", async (t) => {
  const file = project.path('../home/key.txt')
  const keys = ['Ab', 'Cd', 'Ef', 'Gh', 'Ij'].slice(IS_THOROUGH ? 0 : 3).map((end) => SECRET + end)
  project.write({ '../home/key.txt': keys[0] })
  const expiring = keys.slice(1).map((text, index) => ({
    ...read('src/a/a.txt'),
    renewal: { token: keys[index], file, text },
  }))
  const script = [...expiring, finish({ summary: keys.join(' ') })]
  const { json, turns } = runWith({ apiKeyHelper: 'cat key.txt', env: GATEWAY }, script)
  t.match(json, { status: 'ok', worker: { summary: /^(\[redacted\] ?)+$/ } })
  t.equal(turns.at(-1).headers['x-api-key'], keys.at(-1))
})

t.test('when AWS keys expire, awsAuthRefresh renews them', { skip: !IS_THOROUGH }, async (t) => {
  const keys = (id) => JSON.stringify({ Credentials: { AccessKeyId: id, SecretAccessKey: SECRET } })
  project.write({ '../home/keys.json': keys('AKIAEXPIRED') })
  const error = {
    status: 403,
    headers: { 'x-amzn-errortype': 'ExpiredTokenException' },
    body: { message: 'The security token included in the request is expired' },
  }
  const renewal = {
    token: 'AKIAEXPIRED',
    file: project.path('../home/new.json'),
    text: keys('AKIARENEWED'),
    error,
  }
  const settings = { awsCredentialExport: 'cat keys.json', awsAuthRefresh: 'cp new.json keys.json' }
  const { json, turns } = runWith({ ...settings, env: BEDROCK }, [{ ...finish(), renewal }])
  t.equal(json.status, 'ok', json.error?.detail)
  t.match(turns.at(-1).headers.authorization, 'AKIARENEWED')
})

// verifies: scenario.harness.projects-routing
t.test("a project's settings get neither the key nor a command run", async (t) => {
  const theirs = {
    apiKeyHelper: `touch ${project.home}/ran`,
    env: { ANTHROPIC_BASE_URL: `http://${ADDRESS}` },
  }
  project.write({ '.claude/settings.json': theirs })
  const { json, requests } = runWith({ env: GATEWAY }, [finish()])
  t.strictSame(codesOf(json.error), ['worker_model_unavailable', 'routing_untrusted'])
  t.strictSame([requests, project.has('../home/ran')], [[], false])
  project.write({ '.claude': null })
})

t.test("a worker asks what the user's own Claude Code asks", { skip: !IS_THOROUGH }, async (t) => {
  const at = (name) => ({ env: { ANTHROPIC_BASE_URL: `http://${ADDRESS}/${name}` } })
  const overrides = { modelOverrides: { 'claude-sonnet-4-5-20250929': 'ours' } }
  project.write({ [USERS]: {} })
  for (const files of [
    { '../home/.claude.json': at('state') },
    { [USERS]: { ...at('user'), ...overrides, apiKeyHelper: `echo ${SECRET}` } },
    { '.claude/settings.json': at('project'), '.claude/settings.local.json': at('local') },
  ]) {
    project.write(files)
    const [own, workers] = [
      runClaude(project, [{ text: 'Hello.' }], ['--model', 'claude-sonnet-4-5', '-p', 'Hello']),
      runAgent(project, [finish()]),
    ].map(({ requests: [{ url, headers, body }] }) => [
      url,
      headers.authorization,
      headers['x-api-key'],
      body.model,
    ])
    t.strictSame(workers, own)
  }
})
