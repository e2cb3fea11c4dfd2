import assert from 'node:assert/strict'
import fc from 'fast-check'
import { projectWith } from '../../support/project.js'
import t from '../../support/tap.js'
import { IS_THOROUGH } from '../../support/users.js'
import { CODE_FILES, edits, KEYS } from './edits.js'

const STEPS = Number(process.env.STEPS ?? (IS_THOROUGH ? 1500 : 60))
const SEED = Number(process.env.SEED ?? 19)

const task = {
  modules: fc.constantFrom(...KEYS).map((key) => [`module.${key}`]),
  type: fc.constantFrom('implement', 'specify'),
}
const questions = fc.oneof(
  fc.tuple(fc.constant('grant'), fc.record(task)),
  fc.tuple(fc.constant('grant'), fc.record({ ...task, at: fc.constantFrom('HEAD', 'other') })),
  fc.tuple(fc.constant('why'), fc.record({ ...task, path: fc.constantFrom(...CODE_FILES) })),
  fc.constantFrom(['modules', { files: true }], ['drift', {}], ['coverage', {}]),
)

// A file that has just changed is always read again. With the clock ahead, its stamp is all that tells.
const now = Date.now
Date.now = () => now() + 10_000

// verifies: scenario.spec.index-edits
t.test('after any edits, the index gives the answers that a fresh reading gives', async (t) => {
  const more = { more: '# More\n' }
  const project = projectWith(t, {
    modules: Object.fromEntries(
      KEYS.map((key) => [key, { binds: [`src/${key}/`], documents: more }]),
    ),
    concepts: { x: 'a', y: 'b' },
    files: Object.fromEntries(KEYS.map((key) => [`src/${key}/one.js`, ''])),
  })
  project.git('branch', 'other')
  const ask = async ([name, input], setting) => {
    process.env.CONCORDE_INDEX = setting
    const path = input.path && project.path(input.path)
    return JSON.stringify(await project.invoke(name, { ...input, ...(path && { path }) }), null, 1)
  }
  await ask(['spec-validation', {}], '1')

  const done = []
  const answers = new Set()
  const steps = fc.sample(fc.tuple(edits, questions, fc.boolean()), { seed: SEED, numRuns: STEPS })
  for (const [edit, question, isNewProcess] of steps) {
    edit.apply(project)
    done.push(edit.description)
    if (isNewProcess) globalThis[Symbol.for('concorde.index')].clear()
    for (const each of [question, ['spec-validation', {}]]) {
      const answer = await ask(each, '1')
      const expected = await ask(each, '0')
      if (answer !== expected)
        t.comment(`${JSON.stringify(each)} after:\n${done.slice(-8).join('\n')}`)
      assert.equal(answer, expected)
      answers.add(answer)
    }
  }
  t.ok(answers.size > STEPS / 2, `the edits led to ${answers.size} different answers`)
})
