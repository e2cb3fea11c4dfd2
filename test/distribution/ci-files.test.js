/** What `setup --pull-requests` writes. ci-jobs.test.js runs it. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { parse, stringify } from 'yaml'
import { CHECKOUT, SYSTEM_PATH } from '../support/concorde.js'
import { gatedProject } from '../support/gated.js'
import { importTypeScript } from '../support/source.js'
import t from '../support/tap.js'

const WORKFLOW = '.github/workflows/concorde.yml'
const GITLAB = '.gitlab-ci.yml'
const COMMIT = 'a'.repeat(40)
const SOURCE = ['--ci-source', `https://github.com/acme/concorde.git#${COMMIT}`]
const LINTERS =
  process.env.CONCORDE_TEST_LINTERS ?? join(CHECKOUT, 'test/agents/node_modules/.linters/bin')

const project = gatedProject(t)
const setup = (...flags) => project.concorde(['setup', '--pull-requests', '--no-checks', ...flags])
const statusesOf = ({ json }) => json.pull_requests.files.map(({ status }) => status)
const notesOf = ({ json }) => json.notes.map(({ detail, fix }) => `${detail} ${fix}`).join('\n')
const keepForLinters = (name, path) => project.write({ [`../lint/${name}`]: project.read(path) })
const [{ findPackages }, { writeGitLabFile }] = await Promise.all(
  ['packages', 'write-files'].map((name) =>
    importTypeScript(`lib/distribution/setup/ci/${name}.ts`),
  ),
)
const filesOf = (texts) => ({
  root: project.root,
  files: Object.keys(texts),
  has: (path) => path in texts,
  text: (path) => texts[path]?.replace('\ufeff', ''),
})

t.test('bad flags and an unknown host are refused before anything is written', async (t) => {
  t.match(setup(), { status: 2, stderr: '--host github' })
  t.equal(project.concorde(['setup', '--host', 'github']).status, 2)
  for (const source of [
    'https://me:hunter2@example.com/c.git#v1',
    'https://example.com/$(id)#v1',
  ]) {
    const { status, stdout, stderr } = setup('--host', 'github', '--ci-source', source)
    t.same([status, /hunter2/.test(stdout + stderr)], [2, false])
  }
  t.equal(project.status(), '')
})

t.test('on GitHub, setup times the checks, and leaves a project that passes', async (t) => {
  project.git('remote', 'add', 'origin', 'git@github.com:acme/shop.git')
  t.teardown(() => project.git('config', '--remove-section', 'remote.origin'))
  project.write({ '.concorde/check-times.json': { seconds: { payments: 400, ledger: 300 } } })
  const first = project.concorde(['setup', '--pull-requests', ...SOURCE])
  t.same(statusesOf(first), ['written', 'written'])
  t.match(notesOf(first), /require the status check "concorde".*CODEOWNERS/s)
  t.same(project.readJson('.concorde/config.json').pull_requests, { host: 'github' })
  t.same(Object.keys(project.readJson('.concorde/check-times.json').seconds), [
    'checkout',
    'ledger',
    'payments',
  ])
  const { checks, concorde } = parse(project.read(WORKFLOW)).jobs
  t.same(checks.strategy.matrix.shard, [1, 2])
  t.equal(concorde.steps[1].uses, `acme/concorde/share/action@${COMMIT}`)
  keepForLinters('named.yml', WORKFLOW)
  keepForLinters('review.yml', '.github/workflows/concorde-review.yml')

  project.run(['sh', '-ec', first.json.next.find((step) => step.startsWith('git add'))])
  t.equal(project.status(), '', 'the suggested commit has every file')
  t.ok(first.json.next.includes('git push origin HEAD:refs/heads/set-up-concorde'))
  t.equal(project.concorde(['spec-validation']).status, 0)
  t.equal(project.concorde(['gate', '--base', 'main', '--approve', 'all']).status, 0)
  t.same([statusesOf(setup()), project.status()], [['unchanged', 'unchanged'], ''])

  const edited = project.read(WORKFLOW).replaceAll('ubuntu-24.04', 'self-hosted')
  const moved =
    project.write({ [WORKFLOW]: edited }) && setup('--ci-source', 'https://git.example.com/c#v2')
  t.same(statusesOf(moved), ['edited', 'written'])
  t.match(notesOf(moved), 'https://git.example.com/c at v2')
  const { json, stderr } = project.concorde(['uninstall', '--dry-run'])
  t.same(json.edited_ci_files, [WORKFLOW], stderr)
  t.ok(json.removed.includes('.github/workflows/concorde-review.yml'))
  t.equal(project.read(WORKFLOW), edited)
})

t.test('an update moves the commit that CI fetches, also in an edited file', async (t) => {
  setup('--host', 'github', ...SOURCE)
  const edited = project.read(WORKFLOW).replace('ubuntu-24.04', 'self-hosted')
  project.write({ [WORKFLOW]: edited })
  const { planCiUpdate } = await importTypeScript('lib/distribution/install/ci-files.ts')
  const changes = { project, editUserFile: (path, text) => project.write({ [path]: text }) }
  t.match(planCiUpdate(changes, 'c'.repeat(40), 'b'.repeat(40)), '--ci-source')
  planCiUpdate(changes, COMMIT, 'b'.repeat(40))
  t.equal(project.read(WORKFLOW), edited.replaceAll(COMMIT, 'b'.repeat(40)))
  t.same(statusesOf(setup()), ['edited', 'unchanged'])
})

t.test(
  'without an address the jobs read variables, and a workflow of the same name stays',
  async (t) => {
    const own = { '.github/workflows/concorde-review.yml': 'on: push\n' }
    const result =
      project.write({ ...own, 'go.mod': '', 'pom.xml': '', 'uv.lock': '', Gemfile: '' }) && setup()
    t.same(statusesOf(result), ['written', 'kept'])
    t.match(notesOf(result), /a workflow of your own.*CONCORDE_REPOSITORY/s)
    t.equal(project.read('.github/workflows/concorde-review.yml'), 'on: push\n')
    keepForLinters('fetched.yml', WORKFLOW)
  },
)

t.test("on GitLab, the jobs fit into the user's pipeline or leave it alone", async (t) => {
  const job = 'unit:\n  script: [make]\n'
  const onRequests = '  rules:\n    - if: $CI_PIPELINE_SOURCE == "merge_request_event"\n'
  const cases = [
    ['', 'test merge_request_event'],
    [job, 'test CI_COMMIT_BRANCH.*PROTECTED'],
    [job + onRequests, 'test merge_request_event'],
    [`${job}  only: [merge_requests]`, 'test merge_request_event'],
    [
      `workflow:\n${onRequests}      when: never\n    - when: always\n${job}`,
      'test CI_COMMIT_BRANCH',
    ],
    [`stages: [.pre, build, ship]\nworkflow:\n${onRequests}`, 'build merge_request_event'],
    ['include: /ci/*.yml\n', 'lint merge_request_event'],
    ['spec:\n  inputs: {}\n---\nunit:\n  script: !reference [.a, b]\n', 'test CI_COMMIT_BRANCH'],
    ['unit:\n  script: |\n    make', 'test CI_COMMIT_BRANCH'],
    ['concorde:\n  script: [mine]\n', 'a job named concorde'],
    ['{unit: {script: [make]}}\n', 'without changing its meaning'],
    [`${job}...\n`, 'without changing its meaning'],
    ['unit: [\n', 'not valid YAML'],
  ]
  for (const [text, expected] of cases) {
    const files = { [GITLAB]: text, 'ci/a.yml': `stages: [lint]\n${job}${onRequests}` }
    const plan = {
      packages: findPackages(filesOf({ 'uv.lock': '', 'Cargo.toml': '' }), [''], []),
      shards: 3,
    }
    const [{ status, reason }] = project.write(files) && writeGitLabFile(filesOf(files), plan).files
    const added = project.read(GITLAB).slice(text.length)
    t.ok(project.read(GITLAB).startsWith(text))
    if (text === '') keepForLinters('new.gitlab', GITLAB)
    if (status === 'kept') t.same([reason.includes(expected), added], [true, ''], text)
    else
      t.match(
        `${parse(added).concorde.stage} ${parse(added).concorde.rules[0].if}`,
        RegExp(`^${expected.replace(' ', ' .*')}`),
        text,
      )
  }
})

t.test('the install steps follow the lockfiles', async (t) => {
  const manifest = { 'package.json': '{}' }
  const checks = [{ argv: ['{python}', '-m', 'pytest'] }]
  const cases = [
    [{ ...manifest }, 'npm install --no-package-lock'],
    [{ ...manifest, 'package-lock.json': '"resolved": "git+ssh://a"' }, 'npm ci --allow-git=all'],
    [
      {
        'package.json': '{"packageManager": "pnpm@9.1.0+sha512.ab"}',
        'pnpm-lock.yaml': '',
        'pnpm-workspace.yaml': '',
        'my app/package.json': '{}',
      },
      'npm install --global --force pnpm@9.1.0; pnpm install --frozen-lockfile',
    ],
    [
      { ...manifest, 'yarn.lock': '__metadata:' },
      'npm install --global --force @yarnpkg/cli-dist; yarn install --immutable',
    ],
    [{ 'my app/package.json': '{}', 'my app/package-lock.json': '' }, "(cd './my app/' && npm ci)"],
    [{ 'uv.lock': '', 'my app/setup.py': '' }, 'pipx install uv; uv sync'],
    [
      { 'Cargo.toml': '', 'my app/Cargo.toml': '', 'my app/go.mod': '' },
      "cargo fetch; (cd './my app/' && go mod download)",
    ],
  ]
  for (const [files, expected] of cases) {
    t.equal(findPackages(filesOf(files), ['', 'my app/'], []).commands.join('; '), expected)
  }
  const python = {
    'requirements.txt': '',
    'pyproject.toml': '[project]\n[project.optional-dependencies]\ndocs = []\ntest = []\n',
  }
  t.match(findPackages(filesOf(python), [''], checks, 'venv/bin/python'), {
    commands: [/ venv\/bin\/python -m pip install -r requirements.txt -e '\.\[test\]' pytest$/],
    programFolder: 'venv/bin',
  })
  for (const [files, version] of [
    [{ '.nvmrc': '# ours\r\nv20.11\r\n' }, 20],
    [{ '.nvmrc': '18' }, 22],
    [{ '.tool-versions': 'bun 1.2.19\nnodejs 24.7.0\n' }, 24],
    [{ 'mise.toml': '[tools]\nnode = "24"\n' }, 24],
    [{ 'package.json': '{"volta": {"node": "20.1.0"}}' }, 20],
    [{ 'package.json': '{"engines": {"node": ">=24.1"}}' }, 24],
    [{ 'package.json': '{"engines": {"node": ">=16"}}' }, 22],
  ]) {
    t.equal(findPackages(filesOf(files), [''], []).nodeVersion, version, JSON.stringify(files))
  }
})

// verifies: scenario.distribution.gitlab-file
t.test('a GitLab file keeps its bytes through setup and uninstall', async (t) => {
  const own =
    '\ufeff# Ours\r\ninclude:\r\n  - template: Jobs/SAST.gitlab-ci.yml # scans\r\nstages: [build, test]\r\nunit:\r\n  script: [make]'
  const first = project.write({ [GITLAB]: own }) && setup(...SOURCE)
  t.match(first.json.pull_requests, { host: 'gitlab', files: [{ status: 'written' }] })
  t.match(notesOf(first), /branch pipelines.*CONCORDE_GITLAB_TOKEN/s)
  t.ok(project.read(GITLAB).startsWith(own))
  t.notMatch(project.read(GITLAB), /[^\r]\n/)
  keepForLinters('existing.gitlab', GITLAB)
  t.same(statusesOf(setup()), ['unchanged'])
  project.concorde(['uninstall'])
  t.equal(project.read(GITLAB), own)
})

const skip = !existsSync(join(LINTERS, 'actionlint')) && 'it needs actionlint and check-jsonschema'
t.test("the files pass actionlint and GitLab's schema", { skip }, async (t) => {
  const lint = (...argv) => {
    const { status, stdout, stderr } = project.run(argv, {
      cwd: '../lint',
      env: { PATH: `${SYSTEM_PATH}:${LINTERS}` },
    })
    return status === 0 ? '' : stdout + stderr
  }
  // actionlint does not read an action's steps, so they are given to it as a workflow.
  const actions = ['', 'rerun/'].map((folder) => join(CHECKOUT, `share/action/${folder}action.yml`))
  for (const [index, action] of actions.entries()) {
    const { inputs, runs } = parse(project.read(action))
    const declared = Object.fromEntries(
      Object.keys(inputs).map((name) => [name, { type: 'string' }]),
    )
    const jobs = { action: { 'runs-on': 'ubuntu-24.04', steps: runs.steps } }
    project.write({
      [`../lint/action${index}.yml`]: stringify({
        on: { workflow_call: { inputs: declared } },
        jobs,
      }),
    })
  }
  const workflows = ['named', 'fetched', 'review', 'action0', 'action1'].map(
    (name) => `${name}.yml`,
  )
  t.equal(lint('actionlint', ...workflows, join(CHECKOUT, '.github/workflows/gate.yml')), '')

  project.write({
    '../lint/wrong.gitlab': project.read('../lint/new.gitlab').replace('parallel:', 'parallels:'),
  })
  const schema = [
    'check-jsonschema',
    '--force-filetype',
    'yaml',
    '--builtin-schema',
    'vendor.gitlab-ci',
  ]
  const faults = lint(...schema, 'new.gitlab', 'existing.gitlab', 'wrong.gitlab')
  t.same([...new Set(faults.match(/\w+\.gitlab/g))], ['wrong.gitlab'], faults)
})
