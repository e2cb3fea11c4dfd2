/** A change goes from start to merge in a repository whose owner has left no default of Git's alone. */
import { appendFileSync, readFileSync } from 'node:fs'
import { checkedProject, openWorkspace } from './support/checked-project.js'
import { hook, withoutSandbox } from './support/git-hook.js'
import t from './support/tap.js'
import { merging, opening } from './support/tasks.js'

const SETTINGS = `
[init]
defaultRefFormat = reftable ; Git knows it from 2.47 on
[worktree]
useRelativePaths = true ; and this from 2.48
[core]
autocrlf
quotePath
splitIndex
abbrev = 5
logAllRefUpdates = false
[color]
ui = always
[diff]
noprefix
relative
renames = copies
external = false
autoRefreshIndex = false
[status]
showUntrackedFiles = no
short
branch
[log]
showSignature
follow
decorate = full
[grep]
patternType = fixed
[commit]
cleanup = scissors
verbose
[merge]
ff = only
log
autoStash
[rerere]
enabled
autoUpdate
[apply]
whitespace = error
`

const project = checkedProject(t).write({ '.git': null, 'secret.txt': null })
appendFileSync(`${project.home}/.gitconfig`, SETTINGS)
Object.assign(project.env, { LC_ALL: 'C.UTF-8', LANGUAGE: 'de' })
project.git('init', '--quiet', '--object-format=sha256')

const SANDBOX = ['sandbox', '--modules', 'module.a', '--type', 'implement', '--', 'sh', '-c']

function succeeding(where, ...args) {
  const { status, stderr, json } = where.concorde(args)
  if (status !== 0) throw new Error(`concorde ${args.join(' ')}: ${stderr}`)
  return json
}

t.test('a change is applied, delivered and merged, and is found again afterwards', async (t) => {
  const workspace = openWorkspace(project)
  succeeding(workspace, ...SANDBOX, 'echo right > src/a/a.txt; mv src/a/old.txt src/a/né.txt')
  succeeding(workspace, 'audit', '--base', 'main', '--modules', 'module.a', '--type', 'implement')
  succeeding(workspace, 'delivery')
  project.write({ 'src/other/other.txt': 'moved on\n' }).commit()
  t.match(succeeding(project, ...merging(workspace.task, '--dry-run')).dry_run, { ready: true })
  succeeding(project, ...merging(workspace.task))
  t.same([project.read('src/a/a.txt'), project.status()], ['right\r\n', ''])

  const [{ files }] = succeeding(project, 'task', 'diff', workspace.task).modules
  t.same(
    files.map(({ change, path }) => `${change} ${path}`),
    ['modified src/a/a.txt', 'added src/a/né.txt', 'deleted src/a/old.txt'],
  )
})

t.test('work that was not applied comes back by the printed command', async (t) => {
  const workspace = openWorkspace(project)
  const script = "printf '\\0\\377' > src/a/data.bin; echo more >> src/a/a.txt; echo x > outside"
  const { stderr } = workspace.concorde([...SANDBOX, script])
  const applied = workspace.run(['sh', '-c', /git -C .*granted\.patch/.exec(stderr)[0]])
  t.equal(applied.status, 0, applied.stderr)
  t.same([...readFileSync(workspace.path('src/a/data.bin'))], [0, 255])
})

t.test('a conflict is one, also where Git remembers how it was resolved', async (t) => {
  const workspace = openWorkspace(project).write({ 'src/a/a.txt': 'right here\n' })
  workspace.commit(`concorde: deliver ${workspace.task}`)
  project.write({ 'src/a/a.txt': 'right there\n' }).commit()
  workspace.run(['git', 'merge', '--no-ff', 'main'])
  workspace.write({ 'src/a/a.txt': 'right\n' }).commit().git('reset', '--hard', 'HEAD^')

  t.same(project.concorde(merging(workspace.task, '--dry-run')).json.dry_run?.conflicts, [
    'src/a/a.txt',
  ])
  t.equal(project.concorde(merging(workspace.task)).json.error.code, 'merge_conflict')
  t.equal(project.status(), '')
})

t.test('an open that was killed after its checkout is finished by the next', async (t) => {
  withoutSandbox(project)
  hook(t, project, 'post-checkout', 'kill -KILL "$VICTIM"')
  project.concorde(opening('again'), { through: ['sh', '-c', 'VICTIM=$$ exec "$@"', 'sh'] })
  t.equal(succeeding(project, ...opening('again')).record.state, 'open')
})
