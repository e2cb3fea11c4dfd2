import { chmodSync } from 'node:fs'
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
    t.match(set(...SONNET, '--id', 'claude-x'), {
      stderr: /^Claude Code is needed, .*npm install.*\n$/,
      json: { written: { length: 0 } },
    })
  },
)

t.test(
  'models names the entry that chose each field, and each worker that could not start',
  async (t) => {
    const chair = ['--operation', 'spec_panel', '--worker', 'chair']
    set('--backend', 'command', '--model', 'own', '--id', `echo --say 'two words'`, ...chair)
    t.strictSame(project.readJson(MODEL_MAP).models, {
      sonnet: { claude: 'claude-x' },
      own: { command: { argv: ['echo', '--say', 'two words'] } },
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
  t.match(set(...SONNET, '--id', 'MODEL').stderr, /concorde models --available --backend claude/)
  const scripts = { plain: '', windows: '#!/bin/sh\r\n', lost: '#!/usr/bin/env lost-lang\n' }
  project.write(scripts)
  for (const name of ['windows', 'lost']) chmodSync(project.path(name), 0o755)
  for (const [id, stderr] of [
    ['"open', /Close each quote/],
    ['no-such-agent --batch', /"no-such-agent" is not on PATH.*as --id/s],
    ['./absent', /absent is not a file/],
    ['./plain', /chmod \+x/],
    ['./windows', /Windows line ends/],
    [project.path('lost'), /needs lost-lang/],
  ]) {
    t.match(set('--backend', 'command', '--model', 'own', '--id', id).stderr, stderr)
  }
  t.strictSame(files(), before)
})

t.test('setup offers an agent that is installed', async (t) => {
  const offer = (env) =>
    project
      .concorde(['setup', '--agents', 'none'], { env })
      .json.next.find((step) => /models set/.test(step))
  project.write({ [SETTINGS]: null })
  t.equal(
    offer({ CONCORDE_PI: 'true' }),
    'concorde models set --backend pi --model main --id MODEL',
  )
  t.match(offer({ CONCORDE_PI: 'true', CONCORDE_CLAUDE: 'true' }), /claude .* --id sonnet$/)
})
