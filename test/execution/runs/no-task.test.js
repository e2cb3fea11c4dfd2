import { readdirSync } from 'node:fs'
import { projectWith } from '../../support/project.js'
import t from '../../support/tap.js'
import { useScript } from '../../support/workers.js'

// verifies: scenario.execution.no-task
t.test('runs need only a binding, and no part that knows of tasks', async (t) => {
  const project = projectWith(t, {
    parts: ['method'],
    modules: { a: { binds: ['src/'] } },
    files: { 'src/a.txt': 'wrong\n' },
  })
  useScript(project, 'echo right > src/a.txt').commit()
  t.equal(project.concorde(['task', 'list']).json.error.code, 'part_missing')

  const workspace = project.at(project.path('../own'))
  const traces = project.path('.concorde/records/own')
  project.git('worktree', 'add', '--quiet', '-b', 'own', workspace.root)
  workspace.write({
    '.concorde/workspace.json': {
      schema_version: 2,
      workspace: 'own',
      goal: 'Make it right.',
      modules: ['module.a'],
      branch: 'own',
      base_commit: project.git('rev-parse', 'HEAD'),
      root: workspace.root,
      traces,
      concorde: project.path('.concorde'),
    },
  })

  const runs = [['run', 'implement'], ['delivery']].map((args) => workspace.concorde(args).json)
  t.has(runs, [{ status: 'ok' }, { status: 'ok' }])
  t.equal(project.git('log', '-1', '--format=%s', 'own'), 'concorde: deliver own')
  t.equal(project.git('show', 'own:src/a.txt'), 'right')
  t.strictSame(readdirSync(`${traces}/runs`).sort(), runs.map(({ run_id }) => run_id).sort())
  t.notOk(project.has('.concorde/tasks'))
})
