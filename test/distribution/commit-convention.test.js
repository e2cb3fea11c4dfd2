import { hook } from '../support/git-hook.js'
import { reportIssue } from '../support/issues.js'
import { smallProject } from '../support/project.js'
import { importTypeScript } from '../support/source.js'
import t from '../support/tap.js'
import { completing, merging, openTask } from '../support/tasks.js'

const { formatCommitMessage } = await importTypeScript('lib/base/git/message.ts')
const { configureCommitConvention } = await importTypeScript(
  'lib/distribution/setup/commit-convention.ts',
)

const CONFIG = '.concorde/config.json'
const project = smallProject(t)
const subjects = (range) => project.git('log', '--format=%s', range).split('\n')

t.test('each sign of Conventional Commits gives the setting, and nothing else does', async (t) => {
  const plain = project.read(CONFIG)
  const detect = async (files) => {
    await configureCommitConvention(project.write(files).root)
    const found = project.readJson(CONFIG).commits?.convention
    project.write(Object.fromEntries(Object.keys(files).map((path) => [path, null])))
    project.write({ [CONFIG]: plain })
    return found
  }
  for (const files of [
    { '.commitlintrc.yml': 'extends: x' },
    { 'package.json': { commitlint: {} } },
    { '.pre-commit-config.yaml': '- id: conventional-pre-commit' },
    { 'lefthook.yml': 'run: commitlint --edit {1}' },
  ])
    t.equal(await detect(files), 'conventional', Object.keys(files)[0])
  t.equal(await detect({ 'lefthook.yml': 'run: eslint', 'package.json': {} }), undefined)
  const off = { ...JSON.parse(plain), commits: { convention: 'none' } }
  t.equal(await detect({ '.commitlintrc': '{}', [CONFIG]: off }), 'none')
  for (const type of ['feat', 'fix(a)', 'docs', 'ci!', 'test']) project.commit(`${type}: work`)
  t.equal(await detect({}), 'conventional')
})

t.test('after setup, a commit-msg hook accepts every commit that Concorde makes', async (t) => {
  const older = openTask(project, 'older').write({ 'src/older.txt': '' })
  const { next } = project.concorde(['setup', '--no-checks']).json
  t.match(next.join('\n'), "-m 'chore: set up Concorde'")
  project.commit('chore: set up').git('tag', 'start')
  hook(t, project, 'commit-msg', `head -1 "$1" | grep -Eq '^(chore|feat|fix): [a-z]'`)
  older.concorde(['delivery'])
  t.equal(project.concorde(merging('older')).status, 0)

  const open = ['task', 'open', 'typed', '--goal', 'fix: Count to two.', '--modules', 'module.a']
  const typed = project.at(project.concorde(open).json.record.worktree)
  typed.write({ 'src/typed.txt': '' }).concorde(['delivery'])
  typed.editJson(CONFIG, ({ commits }) => {
    commits.delivery_subject = 'feat: {task} does {goal}'
  })
  typed.concorde(['delivery'])
  t.same(subjects('main..concorde/typed'), [
    'feat: typed does fix: Count to two',
    'fix: count to two',
  ])
  project.concorde(['task', 'log', 'typed', '--text', 'Decided.'])
  t.equal(project.concorde(completing('typed')).status, 0)
  reportIssue(project, 'slow')
  t.match(subjects('start..main').sort(), [
    'chore: deliver older',
    'chore: keep the decision log of typed',
    /^chore: merge branch/,
    /^chore: record Issue/,
  ])
})

t.test('a message keeps to the limits of config-conventional, and loses no words', async (t) => {
  const format = (subject, body) => formatCommitMessage(project.root, { subject, body })
  t.equal(format('Fix(ui)!: API is\rgone. '), 'fix(ui)!: `API` is gone\n')
  t.equal(format('deps: bump'), 'deps: bump\n')
  const words = `${'word '.repeat(40)}end`
  const lines = format(words, `${'x'.repeat(98)} Concorde-Task: a\n${'😀'.repeat(80)}`).split('\n')
  t.same(
    lines.filter((line) => line.length > 100 || !line.isWellFormed()),
    [],
  )
  t.match(lines[0], /^chore: word .* word…$/)
  t.match(lines.join(' '), words)
  t.ok(lines.includes('> Concorde-Task: a'))
})

t.test('a suggested commit follows the convention too', async (t) => {
  const { commitHint } = await importTypeScript('lib/cli/text/commit-hint.ts')
  t.match(commitHint(project.root, ['specs'], 'Mend the Specs'), /-m 'chore: mend the Specs'$/)
})
