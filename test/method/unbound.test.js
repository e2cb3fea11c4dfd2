import {
  assessment,
  codeFinding,
  finding,
  operate,
  PROMISES,
  reviewedProject,
} from '../support/answers.js'
import { checksFile } from '../support/checks.js'
import { codesOf } from '../support/concorde.js'
import { Project } from '../support/project.js'
import t from '../support/tap.js'
import { headOf } from '../support/tasks.js'

const project = reviewedProject(t)
const ON_A = ['--modules', 'module.a']
const understand = (sh = ':', ...flags) =>
  operate(project, ['understand', ...ON_A, '--goal', 'Why?', ...flags], {
    worker: [{ sh, output: assessment() }],
  })
const preparing = (...commands) =>
  project
    .write({
      '.concorde/preparation.json': {
        commands: commands.map(([sh, timeout_seconds = 60, network, read]) => ({
          argv: ['sh', '-c', sh],
          timeout_seconds,
          network,
          read,
        })),
      },
    })
    .commit()
const checkouts = () => project.git('worktree', 'list').split('\n').length

t.test('a run outside a task sees the last commit, in a checkout that goes again', async (t) => {
  project.write({ [PROMISES]: 'uncommitted', '.concorde/workers.json': '{' })
  const run = understand(`grep -q SHALL ${PROMISES} && test ! -s src/a/a.txt || exit 1`)
  t.has(run, { status: 'ok', workspace: null, commit: headOf(project) })
  t.ok(project.has(`.concorde/unbound/${run.run_id}/result.json`))
  t.same([checkouts(), project.read(PROMISES)], [1, 'uncommitted'])
  project.git('checkout', '.')
  t.equal(understand(':', '--input', run.run_id).status, 'ok')
})

t.test('it needs its Modules, goal and base, and only what reads may run there', async (t) => {
  for (const [args, code] of [
    [['understand', '--goal', 'Why?'], 'invalid_input'],
    [['understand', ...ON_A], 'invalid_input'],
    [['code_review', ...ON_A, '--scope', 'change'], 'no_base'],
    [['specify', ...ON_A], 'binding_required'],
    [['plan_review', ...ON_A, '--plan', PROMISES], 'binding_required'],
  ]) {
    t.equal(codesOf(operate(project, args).error).at(-1), code)
  }
  const panel = operate(project, ['spec_panel', ...ON_A, '--reviewers', '2', '--architects', '0'], {
    'reviewer?': [finding()],
  })
  t.same([panel.output.verdict, checkouts()], ['accepted', 1])
})

t.test(
  'the preparation builds what the checks need, and can write only the checkout',
  async (t) => {
    project.write({
      '.gitignore': `${project.read('.gitignore')}out/\n.env.test\n`,
      '.env.test': 'A=1\n',
      ...checksFile({ built: 'test -e out/built' }),
    })
    // With this, Git would take a file that was only touched for a changed one.
    project.git('config', 'diff.autoRefreshIndex', 'false')
    preparing(
      ['grep A=1 .env.test && ! rm .env.test', 60, false, ['.env.test', 'absent']],
      ['test ! -e .env.test'],
      ['mkdir out; touch --date=@1 src/a/a.txt'],
      [`touch out/built ${project.path('escaped')} ${project.home}/escaped; true`],
    )
    project.write({ 'src/a/a.txt': 'changed\n' }).commit()
    const worker = [{ summary: 'Read.', ...finding(codeFinding('Found')) }]
    const { output } = operate(project, ['code_review', ...ON_A, '--base', 'HEAD~'], { worker })
    t.has(output, {
      scope: 'change',
      reviewed_paths: ['src/a/a.txt'],
      checks: [{ outcome: 'passed' }],
    })
    t.ok(project.has(`.concorde/issues/${output.modules[0].findings[0].issue}.md`))
    t.same(
      ['out', 'escaped', '../home/escaped'].filter((path) => project.has(path)),
      [],
    )
  },
)

t.test('a preparation that fails ends the run before its first step', async (t) => {
  for (const [command, code, says] of [
    [['echo no compiler; exit 2'], 'preparation_command_failed', 'no compiler'],
    [
      ['curl -fs http://b.test', 60, ['a.test']],
      'preparation_command_failed',
      '"network": ["a.test","b.test"]',
    ],
    [['sleep 60', 1], 'preparation_timed_out', 'after 1 s'],
    [['echo x >> src/a/a.txt'], 'preparation_changed_commit', 'src/a/a.txt'],
  ]) {
    preparing(command)
    const { error, worker_runs, stderr } = understand()
    t.same([codesOf(error), worker_runs, checkouts()], [['preparation_failed', code], [], 1])
    t.match(stderr, says)
  }
  project.write({ '.concorde/preparation.json': '{"commands": ["make"]}' }).commit()
  t.match(understand().error, { code: 'preparation_invalid', detail: 'preparation.json:1' })
  project.write({ '.concorde/preparation.json': null }).commit()
})

t.test('external material in a submodule is there, without the network', async (t) => {
  const library = new Project(t).write({ 'guide.md': 'pinned' }).commit()
  project.git('-c', 'protocol.file.allow=always', 'submodule', 'add', library.root, 'vendor/lib')
  library.write({ '.git': null })
  project.editJson('specs/a/module.md.json', ({ module }) => {
    module.includes.push({ kind: 'external', target: 'vendor/lib/', reason: 'Its guide.' })
  })
  project.concorde(['registry', '--write'])
  project.commit()
  const { status, host_evidence, stderr } = understand(
    'grep -q pinned vendor/lib/guide.md || exit 1',
  )
  t.same([status, checkouts()], ['ok', 1], stderr)
  t.has(
    host_evidence.find(({ kind }) => kind === 'submodule'),
    { ref: 'vendor/lib' },
  )
})
