import { projectWith } from '../../support/project.js'
import t from '../../support/tap.js'
import { MODEL_MAP, SETTINGS } from '../../support/workers.js'

const project = projectWith(t, { modules: { a: {} } })
const set = (...flags) => project.concorde(['models', 'set', ...flags])
const SONNET = ['--backend', 'claude', '--model', 'sonnet']
const seat = (operation, worker) =>
  project
    .concorde(['models'])
    .json.workers.find((each) => each.operation === operation && each.worker === worker)

t.test(
  'models set starts both files from nothing, and changes nothing the second time',
  async (t) => {
    t.match(project.concorde(['models']).json.error, {
      code: 'config_missing',
      recommendation: /models set/,
    })
    t.equal(set(...SONNET).json.error.code, 'model_map_missing')
    t.notOk(project.has(SETTINGS))

    t.match(set(...SONNET, '--id', 'claude-x'), {
      status: 0,
      stderr: /git add -- .concorde\/workers.json/,
    })
    t.match(seat('implement', 'worker'), {
      backend: 'claude',
      model: 'sonnet',
      id: 'claude-x',
      problem: null,
    })
    t.match(set(...SONNET, '--id', 'claude-x'), { stderr: /^$/, json: { written: { length: 0 } } })
  },
)

t.test(
  'models names the entry that chose each field, and each worker that could not start',
  async (t) => {
    const chair = ['--operation', 'spec_panel', '--worker', 'chair']
    set('--backend', 'command', '--model', 'own', '--id', `agent --say 'two words'`, ...chair)
    t.strictSame(project.readJson(MODEL_MAP).models, {
      sonnet: { claude: 'claude-x' },
      own: { command: { argv: ['agent', '--say', 'two words'] } },
    })
    project.editJson(SETTINGS, (settings) => {
      settings.enabled_models.sonnet.reasoning = 'low'
      settings.operations.spec_panel.default = { backend: 'pi' }
    })
    t.match(seat('spec_panel', 'chair'), { model: 'own', reasoning: null, problem: null })
    const reviewer = seat('spec_panel', 'reviewer1')
    t.strictSame(reviewer.chosen_by, {
      backend: 'operations.spec_panel.default',
      model: 'default',
      reasoning: 'enabled_models.sonnet',
    })
    t.match(reviewer, { id: null, reasoning: 'low', problem: { code: 'model_unmapped' } })
    const { stdout } = project.concorde(['models', '--format', 'text'])
    t.match(
      stdout,
      /^implement +worker +claude +sonnet +low +claude-x +default, enabled_models.sonnet$/m,
    )
    t.equal(stdout.match(/has no id for/g).length, 1)
  },
)

t.test('a choice that would not work is refused, with neither file written', async (t) => {
  const files = () => [project.read(SETTINGS), project.read(MODEL_MAP)]
  const before = files()
  for (const [flags, stderr] of [
    [[...SONNET, '--reasoning', 'off'], /no reasoning level "off"/],
    [[...SONNET, '--operation', 'general', '--worker', 'reveiwer'], /Did you mean reviewer/],
    [[...SONNET, '--worker', 'chair'], /Add --operation/],
    [['--backend', 'pi', '--model', 'vendor/model'], /with --id/],
  ]) {
    t.match(set(...flags, '--id', 'another').stderr, stderr)
  }
  t.match(set('--backend', 'command', '--model', 'own', '--id', '"open').stderr, /Close each quote/)
  t.strictSame(files(), before)
})
