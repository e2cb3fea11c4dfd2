import { codesOf } from '../../support/concorde.js'
import t from '../../support/tap.js'
import { MODEL_MAP, runWorker, SETTINGS, workerProject } from '../../support/workers.js'

const project = workerProject(t)

/** Four models, chosen at each of the levels. The default backend is one that needs no login. */
const settings = () => ({
  schema_version: 2,
  enabled_models: {
    'claude-sonnet-5': { reasoning: 'medium' },
    'claude-opus-5-5': { reasoning: 'high' },
    'gpt-6-astra': {},
    opus: {},
  },
  default: { backend: 'command', model: 'claude-sonnet-5' },
  operations: {
    spec_panel: {
      workers: {
        reviewer1: { model: 'claude-opus-5-5' },
        reviewer2: { model: 'gpt-6-astra', reasoning: 'high' },
        reviewer3: { model: 'gpt-6-astra' },
        chair: { backend: 'claude', model: 'opus' },
      },
    },
  },
  limits: { timeout_seconds: 1800, max_turns: 200, rounds: 3 },
  runtime: ['.venv', 'node_modules'],
})

/** Each model's program says which it is, and at which level it was asked to reason. */
const map = () => {
  const entry = (name) => ({
    pi: `local/${name}`,
    claude: name,
    command: { argv: ['sh', '-c', `echo ${name} $CONCORDE_REASONING`] },
  })
  const names = Object.keys(settings().enabled_models)
  return { schema_version: 1, models: Object.fromEntries(names.map((name) => [name, entry(name)])) }
}

const reset = () => project.write({ [SETTINGS]: settings(), [MODEL_MAP]: map() })
const panel = (worker) => ['--operation', 'spec_panel', '--worker', worker]
const chosen = (flags, options) => runWorker(project, flags, options).json.worker?.summary
const edit = (change) => () => project.editJson(SETTINGS, change)
const editMap = (change) => () => project.editJson(MODEL_MAP, ({ models }) => change(models))
const write = (path, content) => () => project.write({ [path]: content })
const set = (fields) => edit((value) => Object.assign(value, fields))
const setDefault = (fields) => edit((value) => Object.assign(value.default, fields))
const setChair = (fields) =>
  edit(({ operations }) => Object.assign(operations.spec_panel.workers.chair, fields))

t.beforeEach(reset)

t.test('the most specific entry that sets a field wins', async (t) => {
  t.equal(chosen([]), 'claude-sonnet-5 medium')
  t.equal(chosen(['--operation', 'implement']), 'claude-sonnet-5 medium')
  t.equal(chosen(panel('reviewer1')), 'claude-opus-5-5 high')
  t.equal(chosen(panel('reviewer2')), 'gpt-6-astra high')
  t.equal(chosen(panel('reviewer3')), 'gpt-6-astra')
  t.match(runWorker(project, panel('chair')).stderr, 'Claude Code is needed')
})

t.test("a model's own level ranks just below the entry that chose the model", async (t) => {
  project.editJson(SETTINGS, ({ default: all, operations: { spec_panel } }) => {
    all.reasoning = 'low'
    spec_panel.default = { reasoning: 'max' }
    spec_panel.workers.chair = { backend: 'command' }
  })
  t.equal(chosen([]), 'claude-sonnet-5 low', 'the entry that chose it')
  t.equal(chosen(panel('chair')), 'claude-sonnet-5 max', 'a more specific entry')
  t.equal(chosen(panel('reviewer1')), 'claude-opus-5-5 high', 'the model')
  t.equal(chosen(panel('reviewer3')), 'gpt-6-astra max', 'a less specific entry')
})

t.test('each refusal names its cause and a remedy, and nothing runs', async (t) => {
  const models = (fields) => edit(({ enabled_models }) => Object.assign(enabled_models, fields))
  const setCommand = (command) =>
    editMap((all) => Object.assign(all['claude-sonnet-5'], { command }))
  for (const [change, code, words] of [
    [write(SETTINGS, null), 'config_missing', /concorde models set/],
    [setChair({ model: 'opsu' }), 'model_not_enabled', /workers\.json:\d+.*Did you mean opus/s],
    [set({ default: { backend: 'command' } }), 'model_unresolved', /Give the default a model/],
    [write(SETTINGS, '{\n  "a": 1,\n}'), 'config_invalid', /workers\.json:3:1/],
    [set({ schema_version: 1 }), 'config_invalid', /must be 2/],
    [set({ enabled_models: {} }), 'config_invalid', /enabled_models must/],
    [set({ operations: { implemnt: {} } }), 'config_invalid', /Did you mean implement/],
    [set({ operations: { test: { workers: { x: {} } } } }), 'config_invalid', /no worker "x"/],
    [set({ limits: { max_turns: 0 } }), 'config_invalid', /limits\.max_turns/],
    [setDefault({ model: 'local/gpt-6' }), 'config_invalid', /belongs in the model map/],
    [setChair({ reasoning: 'minimal' }), 'config_invalid', /claude has no reasoning level/],
    [models({ unused: { reasoning: 'High' } }), 'config_invalid', /unused\.reasoning must be/],
    [setDefault({ backend: 'claude' }), 'backend_missing', /npm install/],
    [setCommand({ argv: ['no-such-agent'] }), 'backend_missing', /"no-such-agent" is not/],
    [setCommand({ argv: ['../agent'] }), 'backend_missing', /not in the project.*absolute path/s],
    [setCommand({ argv: [project.path(SETTINGS)] }), 'backend_missing', /chmod \+x/],
    [setCommand({ argv: ['sh'], read: ['~/gone'] }), 'backend_missing', /gone, which does not/],
    [write(MODEL_MAP, null), 'model_map_missing', /models\.json.*"claude-sonnet-5"/s],
    [editMap((all) => Object.assign(all, { x: {} })), 'model_map_invalid', /at least one backend/],
    [editMap((all) => Object.assign(all.opus, { cluade: 'x' })), 'model_map_invalid', /"cluade"/],
    [setCommand(undefined), 'model_unmapped', /"claude-sonnet-5":\{"command"/],
  ]) {
    reset()
    change()
    const { status, json, stderr } = runWorker(project, ['--trace-at', '../refused'])
    t.strictSame([status, codesOf(json.error)], [1, ['worker_model_unavailable', code]])
    t.match(stderr, words)
  }
  t.notOk(project.has('../refused'))
})

t.test('a worker with no backend runs on pi, and on no other where pi is missing', async (t) => {
  setDefault({ backend: undefined })()
  t.match(runWorker(project).json.error.causes, [
    { code: 'backend_missing', recommendation: /pi-coding-agent/ },
  ])
})

t.test('CRLF and a BOM change neither the choice nor the line of a fault', async (t) => {
  const saveOnWindows = (path) =>
    project.write({ [path]: `\uFEFF${project.read(path).replaceAll('\n', '\r\n')}` })
  for (const path of [SETTINGS, MODEL_MAP]) saveOnWindows(path)
  t.equal(chosen(panel('reviewer1')), 'claude-opus-5-5 high')

  reset()
  setChair({ model: 'gone' })()
  const { stderr } = runWorker(project)
  saveOnWindows(SETTINGS)
  t.match(stderr, /workers\.json:\d+:\d+/)
  t.equal(runWorker(project).stderr, stderr)
})

t.test('the map is found by CONCORDE_MODEL_MAP, then by XDG_CONFIG_HOME', async (t) => {
  const saying = (word) => ({
    schema_version: 1,
    models: { 'claude-sonnet-5': { command: { argv: ['echo', word] } } },
  })
  project.write({ '../xdg/concorde/models.json': saying('xdg'), '../named.json': saying('named') })
  const env = { XDG_CONFIG_HOME: project.path('../xdg') }
  t.equal(chosen([], { env }), 'xdg')
  t.equal(
    chosen([], { env: { ...env, CONCORDE_MODEL_MAP: project.path('../named.json') } }),
    'named',
  )
  const relative = runWorker(project, [], { env: { CONCORDE_MODEL_MAP: '../named.json' } })
  t.match(relative.json.error.causes, [{ code: 'model_map_invalid', detail: /absolute/ }])
})
