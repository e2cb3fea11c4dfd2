/** Runs what man/concorde-ci.md tells people to copy. */
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parse } from 'yaml'
import { CHECKOUT, SYSTEM_PATH } from './support/concorde.js'
import { gatedProject, PROMISES, redeclare, requirement } from './support/gated.js'
import { hook } from './support/git-hook.js'
import t from './support/tap.js'

const project = gatedProject(t)
const guide = readFileSync(join(CHECKOUT, 'man/concorde-ci.md'), 'utf8')
const [workflow, preCommit, recipes] = [...guide.matchAll(/^```\w+\n(.*?)^```/gms)].map(
  ([, code]) => code,
)
const shell = (script, env) =>
  project.run(['bash', '-ec', script], {
    env: { PATH: `${project.path('.concorde/bin')}:${SYSTEM_PATH}`, ...env },
  })

/** The names of the workflow's steps that fail on a pull request with these labels. */
function failingSteps(...labels) {
  const steps = Object.values(parse(workflow).jobs).flatMap((job) => job.steps)
  const env = {
    BASE: project.git('rev-parse', 'main'),
    LABELS: JSON.stringify(labels),
    GITHUB_STEP_SUMMARY: `${project.tmp}/summary.md`,
    RUNNER_TEMP: project.tmp,
  }
  const fails = ({ run, env: own }) =>
    (own?.SHARD ? ['1/2', '2/2'] : ['']).some((SHARD) => shell(run, { ...env, SHARD }).status !== 0)
  return steps
    .filter((step) => step.run && !step.name.startsWith('Install') && fails(step))
    .map(({ name }) => name)
}

t.test('the workflow passes what its labels approve, and each gate can fail', async (t) => {
  project.write({ 'src/payments/new.js': '', 'my notes.txt': '' })
  redeclare(project, ({ defines }) => defines[0].entries.push('my notes.txt')).commit()
  t.same(failingSteps('bug', 'module.payments', 'allow:my notes.txt', 'widen'), [])
  t.match(project.read(`${project.tmp}/summary.md`), '#### Wider')
  project
    .write({ 'src/payments/pay.js': "import '../ledger/book.js' // bad\n", 'stray.txt': '' })
    .commit()
  t.equal(failingSteps().length, 5)
})

t.test('the hook judges what is being committed, also with --all', async (t) => {
  hook(t, project, 'pre-commit', preCommit)
  const commit = (...flags) => project.run(['git', 'commit', '--message', 'Work', ...flags])
  project.write({ 'src/ledger/book.js': 'free' })
  t.equal(commit('--all').status, 0, 'a branch without Modules is not held')
  project.git('config', 'branch.work.modules', 'module.payments')
  project.write({ 'src/ledger/book.js': 'held', 'src/payments/pay.js': 'ours' })
  t.match(commit('--all'), { status: 1, stderr: 'owner: module.ledger' })
  t.equal(commit('src/payments').status, 0)
})

t.test('each recipe prints what it says', async (t) => {
  const scenario = '\n## scenario.payments.new — New\n\n- GIVEN a\n- WHEN b\n- THEN c\n'
  project.write({
    [PROMISES]: `# Promises\n${requirement('limit', 'do less')}${requirement('refund')}${scenario}`,
    'x.txt': '',
  })
  t.strictSame(
    recipes
      .trim()
      .split('\n\n')
      .map((recipe) => shell(recipe).stdout.trim()),
    [
      'module.checkout\nmodule.payments\nmodule.shop',
      'module.payments\nnobody',
      'req.payments.limit: module.checkout module.shop',
      'scenario.payments.new',
      '{"include":[{"check":"checkout","module":"module.checkout"},{"check":"ledger","module":"module.ledger"},{"check":"payments","module":"module.payments"}]}',
      'module.payments',
    ],
  )
})
