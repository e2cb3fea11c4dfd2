import { readdirSync } from 'node:fs'
import { concorde } from '../support/concorde.js'
import { Project } from '../support/project.js'
import t from '../support/tap.js'
import { merging } from '../support/tasks.js'

const bundlesOf = (project) =>
  readdirSync(project.path('.concorde/framework/dist/lib')).flatMap(
    (file) => /^part-(\w+)\.cjs$/.exec(file)?.[1] ?? [],
  )

function passing(t, project, args, options) {
  const result = project.concorde(args, options)
  t.equal(result.status, 0, args.slice(0, 2).join(' '), result)
  return result
}

t.test('spec alone carries a project from no Specs to a grant', async (t) => {
  const project = new Project(t).write({ 'src/a/a.js': '', 'src/b/b.js': "import '../a/a.js'" })
  project.install('--parts', 'spec').commit()
  t.strictSame(bundlesOf(project), ['distribution', 'spec'])
  const input = passing(t, project, ['init', '--propose', '--name', 'Shop']).stdout
  passing(t, project, ['init', '--apply', '--proposal', '-'], { input })
  passing(t, project, ['module', 'add', 'module.a', '--title', 'A', '--bind', 'src/a/'])
  passing(t, project.commit(), ['spec-validation'])
  passing(t, project, ['drift'])
  const writable = ['--jq', '.result.entries[] | select(.level == "rw").path']
  const grant = ['grant', '--modules', 'module.a', '--type', 'implement', ...writable]
  t.equal(passing(t, project, grant).stdout, 'src/a/\n')

  const { error } = project.concorde(['task', 'list']).json
  t.match(error, { code: 'part_missing', recommendation: /concorde install --parts coordination$/ })
  passing(t, project, ['install', '--parts', 'coordination'])
  passing(t, project.commit(), ['spec-validation'])
  const { defines } = project.readJson('specs/project/module.md.json')
  t.ok(defines.at(-1).entries.includes('.claude/settings.json'), 'the realization keeps step')
})

t.test('coordination and issues alone carry an Issue through a task to its merge', async (t) => {
  const project = new Project(t).install('--parts', 'coordination,issues').commit()
  t.strictSame(bundlesOf(project), ['coordination', 'distribution'])
  const input = JSON.stringify({
    ...{ report_key: 'k', tier: 'obvious-fix', severity: 'low', type: 'bug', evidence: [] },
    ...{ title: 'Typo', description: 'd', impact: 'i', basis: 'b', owner_target_id: 'app' },
  })
  const filed = passing(t, project, ['issues', 'report', '--file', '-'], { input })
  const [issue] = /I-[0-9a-f]+/.exec(filed.stdout)
  const open = ['task', 'open', 'fix', '--goal', 'Fix it', '--modules', 'app', '--resolves', issue]
  const task = project.at(passing(t, project, open).json.record.worktree)
  task.launcher = task.path('.concorde/bin/concorde')
  passing(t, task.write({ 'fixed.txt': 'yes' }), [
    'task',
    'deliver',
    'fix',
    '--check',
    'test -f fixed.txt',
  ])
  passing(t, project, merging('fix'))
  t.equal(project.read('fixed.txt'), 'yes')
  t.notMatch(passing(t, project, ['issues', 'list', '--status', 'open']).stdout, issue)
  t.match(project.concorde(['grant']).json.error, { code: 'part_missing' })
})

t.test('a part whose need is missing is refused before anything is written', async (t) => {
  const project = new Project(t)
    .link('../tools/node', process.execPath)
    .link('../tools/git', '/usr/bin/git')
  const env = { PATH: project.path('../tools') }
  const refusal = (part) => project.concorde(['install', '--parts', part], { env }).json.error
  t.match(refusal('harness'), { code: 'need_missing', recommendation: /bubblewrap/ })
  t.equal(project.status(), '')
  t.equal(refusal('issues'), undefined)
  project.concorde(['install'])
  t.equal(refusal('spec'), undefined, "the team's parts need not run on this machine")
})

t.test('setup --only gate tells nobody of tasks, and a later setup keeps that', async (t) => {
  const project = new Project(t)
    .write({ 'CLAUDE.md': '# Ours\n', 'eslint.config.js': 'export default []\n', 'src/a.js': '' })
    .commit()
  const setup = (...flags) => project.concorde(['setup', '--no-checks', ...flags])
  t.match(setup('--only', 'gates'), { status: 2, stderr: /Did you mean .?gate/ })
  t.equal(project.status(), '')

  const { json } = setup('--only', 'gate', '--pull-requests', '--host', 'github')
  t.notMatch(JSON.stringify([json.notes, json.next]), /\btasks?\b|models set/i)
  t.ok(json.next.includes('concorde gate --base main'))
  t.match(project.read('CLAUDE.md'), /^# Ours\n.*concorde gate --base/s)
  t.notMatch(project.read('CLAUDE.md'), /task|focus/)
  t.notMatch(project.read('.claude/skills/concorde/SKILL.md'), /concorde task /)
  t.notMatch(project.status(), '.claude/settings.json')
  t.equal(project.concorde(['gate', '--base', 'main']).status, 0)
  t.notMatch(project.concorde(['doctor']).stdout, 'models set')
  t.match(setup().json, { installation: 'unchanged', agents: { length: 0 } })

  project.install('--parts', 'coordination')
  t.notMatch(project.read('CLAUDE.md'), 'concorde gate')
  t.match(setup('--only', 'gate'), { status: 1, stderr: 'concorde uninstall' })
  project.concorde(['uninstall'])
  const again = concorde(['setup', '--no-checks', '--only', 'gate', project.root], {
    env: project.env,
  })
  t.match(again, { status: 0, json: { valid: true } })
})
