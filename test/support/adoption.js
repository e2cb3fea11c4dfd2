/** A project whose code came first, and what a worker might say of it. */

import { Project } from './project.js'
import { useScript } from './workers.js'

export const PYTHON_TESTS = [
  '#!/usr/bin/env python3',
  '"""def test_adds(): in a docstring"""',
  'from __future__ import annotations',
  'import unittest',
  '',
  '',
  '# The sums.',
  'class Sums(unittest.TestCase):',
  '    @unittest.skipIf(False, "never")',
  '    def test_adds(self):',
  '        self.assertEqual(1 + 1, 2)',
  '',
].join('\r\n')

export function brownProject(t, ...initFlags) {
  const project = new Project(t)
    .write({
      'README.md': 'A shop.\n',
      'src/core/sum.py': '',
      'src/core/.settings': '',
      'src/web/app.js': '',
      'src/main.js': '',
      'tests/test_sum.py': PYTHON_TESTS,
      'tests/app.test.js':
        "// it('serves') is below\ndescribe('app', () => {\n  it(\n    'serves',\n    () => {})\n  it('twice', () => {})\n  it('twice', () => {})\n})\n",
      'tests/sum_test.go': 'package sum\n\n// TestSum adds.\nfunc TestSum(t *testing.T) {}\n',
      'vendor/left/pad.js': '',
    })
    .install()
  const input = project.concorde(['init', '--propose', '--name', 'Shop', ...initFlags]).stdout
  project.concorde(['init', '--apply', '--proposal', '-'], { input })
  return useScript(project, 'false').commit()
}

let opened = 0

export function adoptingTask(project) {
  const args = [
    'task',
    'open',
    `adopt-${++opened}`,
    '--goal',
    'Adopt',
    '--modules',
    'module.project',
  ]
  return project.at(project.concorde(args).json.record.worktree)
}

export const child = (key, entries, uses = []) => ({
  id: `module.${key}`,
  title: `The ${key}`,
  purpose: `It is\n# the <b>${key}</b>.`,
  entries,
  uses: uses.map((target) => ({ target: `module.${target}`, reason: 'Its sums.' })),
})

export const SPLIT = {
  id: 'd.split',
  module: 'module.project',
  question: 'One or two?',
  options: [
    { id: 'a', text: 'One' },
    { id: 'b', text: 'Two' },
  ],
  chosen: 'b',
  reason: 'They differ.',
}

export const survey = (fields) => ({
  summary: 'A shop.',
  children: [
    child('web', ['src/web', 'tests/app.test.js'], ['core']),
    child('core', ['./src/core/', 'tests/test_sum.py']),
  ],
  externals: [{ path: 'vendor/left', used_by: 'module.web', reason: 'Pads.' }],
  checks: [
    {
      module: 'module.core',
      id: 'check.core',
      argv: ['pytest'],
      timeout_seconds: 60,
      inputs: [],
      reason: 'In the README.',
    },
  ],
  decisions: [],
  open_questions: [],
  ...fields,
})

export const question = (name, key) => ({
  id: `q.${name}`,
  module: `module.${key}`,
  subject: 'Is it meant?',
  observed: 'It is ignored.',
  evidence: [],
  why_uncertain: 'Nothing says.',
  options: ['Yes', 'No'],
  recommendation: 'No',
})

export const description = (fields) => ({
  promises: [],
  decisions: [],
  open_questions: [],
  deviations: [],
  ...fields,
})

/** A round that writes one scenario for the Module, and names `tests` for it. */
export function describing(key, tests, fields) {
  const id = `scenario.${key}.works`
  const text = `# Promises\\n\\n## ${id} — It works\\n\\n- GIVEN it\\n- WHEN it runs\\n- THEN it works\\n`
  const promise = {
    module: `module.${key}`,
    kind: 'scenario',
    id,
    description: 'Works.',
    source: 'code',
    question: null,
    tests,
  }
  return {
    sh: `printf '${text}' > specs/${key}/promises.md`,
    output: description({ promises: [promise], ...fields }),
  }
}

export function brownfield(mode, ...flags) {
  return ['workflow', 'run', 'brownfield', '--module', 'module.project', '--mode', mode, ...flags]
}
