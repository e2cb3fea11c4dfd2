import {
  codeFinding,
  finding,
  operate,
  PROMISES,
  reviewedProject,
  specFinding,
} from '../support/answers.js'
import t from '../support/tap.js'
import { openTask } from '../support/tasks.js'

const project = reviewedProject(t, { concepts: { limit: { owner: 'a' } } })
const task = openTask(project, 'job')
const CODE = 'src/a/a.txt'
const review = (...findings) => ({ summary: 'Read.', findings, resolved: [] })
const reviewed = (...worker) =>
  operate(task, ['code_review', '--scope', 'module'], { worker }).output.modules[0]

t.test('places and bases are taken in the forms that models write', async (t) => {
  const places = {
    [`${CODE}:2:5`]: `${CODE}:2`,
    [`\`./${CODE}#L1-L2\``]: `${CODE}:1-2`,
    [`${task.path(CODE)}:L1 (the loop)`]: `${CODE}:1`,
    [`${PROMISES}#req.a.limit`]: `${PROMISES}#req.a.limit`,
  }
  const { findings, rejected } = reviewed(
    review(
      codeFinding('Places', { locations: Object.keys(places), kind: 'defect', basis: '' }),
      codeFinding('Bases', { basis: '`req.a.limit`, promises.md#req.a.limit — A limit, of three' }),
      codeFinding('Line', { locations: [`${CODE}#L3`] }),
      codeFinding('Anchor', { locations: [`${PROMISES}#req.a.none`] }),
      codeFinding('Basis', { basis: 'req.a.limit, req.a.none' }),
    ),
  )
  t.has(findings, [
    { locations: Object.values(places), basis: null },
    { basis: 'req.a.limit, promises.md#req.a.limit' },
  ])
  t.match(
    rejected.map(({ reason }) => reason),
    [/1 to 2/, /no id "req.a.none"/, /basis "req.a.none"/],
  )
})

// verifies: scenario.method.invented
t.test('a correction that is no result costs none of the sound findings', async (t) => {
  const first = review(codeFinding('Sound'), codeFinding('Line', { locations: [`${CODE}:9`] }))
  t.has(reviewed(first, {}), {
    outcome: 'changes_required',
    findings: [{ title: 'Sound' }],
    rejected: { length: 1 },
  })
})

t.test("a line or an anchor in a Spec finding's path moves to its field", async (t) => {
  const [lined, anchored] = [':3', '#req.a.limit'].map((end) =>
    specFinding('Vague', { path: PROMISES + end, line: null }),
  )
  const merged = { ...lined, sources: ['r1.1', 'r2.1'], note: '' }
  const { output } = operate(task, ['spec_panel', '--reviewers', '2', '--architects', '0'], {
    'reviewer?': [finding(anchored)],
    chair: [{ ...finding(merged), rejected: [] }],
  })
  const review = { findings: [{ path: /md$/, anchor: 'req.a.limit' }] }
  t.match(output.modules[0], {
    reviews: [review, review],
    findings: [{ path: /md$/, line: 3, issue: String }],
  })
})

t.test(
  'a reviewer may cite the glossary, and a writer is told whose entries are its own',
  async (t) => {
    const term = specFinding('Term', { path: 'specs/glossary.json', line: null })
    const { output } = operate(task, ['spec_panel', '--reviewers', '2', '--architects', '0'], {
      'reviewer?': [finding(term)],
      chair: [{ ...finding({ ...term, sources: ['r1.1', 'r2.1'], note: '' }), rejected: [] }],
    })
    t.match(output.modules[0].findings, [{ title: 'Term', issue: String }])
    const args = ['general', '--type', 'specify', '--instruction', 'Tidy.', '--dry-run']
    t.match(operate(task, args).workers[0].brief, "glossary.json, but only your Modules' entries")
  },
)
