import { Project, projectWith } from '../support/project.js'
import { RECEIPT, release, SKILL } from '../support/releases.js'
import t from '../support/tap.js'

const checkout = release(t)

function commitAndBuild() {
  const commit = checkout.commit().git('rev-parse', 'HEAD')
  checkout.editJson('dist/commands.json', (table) => Object.assign(table, { commit }))
  return commit
}

function developing(project) {
  project.launcher = project.path('.concorde/bin/concorde')
  return checkout.concorde(['install', project.root, '--develop', '--parts', 'coordination'])
}

t.test('--develop takes only the built last commit of a branch', async (t) => {
  const project = new Project(t)
  const refusal = () => developing(project).json.error?.detail
  commitAndBuild()
  checkout.write({ 'new.txt': '' })
  t.match(refusal(), /uncommitted changes/)
  checkout.commit()
  t.match(refusal(), /not built from its last commit/)
  commitAndBuild()
  checkout.git('switch', '--quiet', '--detach')
  t.match(refusal(), /not on a branch/)
  checkout.git('switch', '--quiet', 'main')
  t.equal(project.status(), '')
  t.equal(refusal(), undefined)
})

t.test('a defect goes from the project to an Issue, and its fix comes back', async (t) => {
  const project = new Project(t)
  const commit = commitAndBuild()
  t.match(developing(project).json, { mode: 'develop', source_commit: commit })
  const [, template] = /```json\n(.*?)```/s.exec(
    project.commit().read(SKILL).split('under development')[1],
  )
  const report = '.concorde/runs/defects/slow.json'
  project.write({ [report]: template.replace('ROOT', project.root).replace('COMMIT', commit) })
  t.equal(project.status(), '', 'Git ignores the report')

  const maintained = projectWith(t, { modules: { a: {} } })
  const filed = maintained.concorde(['issues', 'report', '--file', project.path(report)])
  t.equal(filed.status, 0, filed.stderr)

  checkout.write({ 'fix.txt': '' })
  t.match(project.concorde(['update']).json.error, { code: 'develop_unavailable' })
  const fix = commitAndBuild()
  t.match(project.concorde(['update']).json.receipt, { mode: 'develop', source_commit: fix })

  project.install('--parts', 'coordination')
  t.equal(project.readJson(RECEIPT).mode, 'normal')
  t.notMatch(project.read(SKILL), /defect/)
})
