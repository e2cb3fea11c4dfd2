import { checksFile } from './support/checks.js'
import { codesOf } from './support/concorde.js'
import { Project } from './support/project.js'
import t from './support/tap.js'
import { completing, merging, opening } from './support/tasks.js'
import { IS_THOROUGH } from './support/users.js'
import { useScript } from './support/workers.js'

const repository = new Project(t)
const [web, api] = ['web', 'api'].map((name) => repository.at(repository.path(`apps/${name}`)))
repository.write({
  '.gitignore': 'node_modules\n*.log\n',
  'README.md': 'Top\n',
  'node_modules/dep/index.js': '',
})
for (const project of [web, api]) {
  const sources = ['a/1', 'a/2', 'a/3', 'b/1', 'b/2', 'b/3'].map((name) => [
    `src/${name}.js`,
    `// ${name}\n`,
  ])
  project.write({
    'package.json': {},
    'CHANGELOG.md': '# Changes\n',
    ...Object.fromEntries(sources),
  })
}
repository.commit()
const open = (project, name) => project.at(project.concorde(opening(name)).json.record.worktree)

t.test('setup makes a project of a named folder, or of one with a manifest', async (t) => {
  const refused = repository.concorde(['setup', 'apps/api', '--pull-requests', '--host', 'github'])
  t.strictSame([refused.json.error.code, api.has('.concorde')], ['subfolder_unsupported', false])
  t.match(web.concorde(['setup', '--no-checks']), { status: 0, stderr: /subfolder apps\/web\// })
  t.equal(repository.concorde(['setup', 'apps/api', '--no-checks']).status, 0)
  t.equal(repository.has('.concorde'), false)
  const sees = `git rev-parse HEAD && node -e 'require("dep")' && ! test -e ../api`
  web.write(checksFile({ sees: { argv: ['sh', '-c', sees] } }))
  useScript(
    repository,
    'cat >/dev/null; echo "// new" > src/a/new.js; echo "- two" >> CHANGELOG.md; echo Done.',
  )
  web.write({ '.concorde/workers.json': repository.read('.concorde/workers.json') })
  repository.run(['rm', '-r', '.concorde'])
  repository.commit()
})

// verifies: scenario.concorde.subfolder
t.test('two projects have tasks of one name, and merge them into one branch', async (t) => {
  const [inWeb, inApi] = [open(web, 'one'), open(api, 'one')]
  inWeb.write({
    'src/a/1.js': "import '../b/1.js'\n",
    'CHANGELOG.md': '# Changes\n- one\n',
    '../../README.md': 'No\n',
  })
  t.match(
    inWeb.concorde(['gate', '--base', 'main', '--format', 'github']).stdout,
    /^::error file=apps\/web\/src\/a\/1\.js,/,
  )
  t.strictSame(codesOf(inWeb.concorde(['delivery']).json.error).slice(1), ['outside_root'])
  t.equal(
    inWeb.concorde(['delivery', '--accept', 'outside-project', '--reason', 'Meant.']).status,
    0,
  )
  inApi.write({ 'src/a/1.js': '// api\n' })
  t.equal(inApi.concorde(['delivery']).status, 0)
  t.equal(api.concorde(merging('one')).status, 0)

  const run = [
    'task',
    'run',
    'two',
    '--goal',
    'Add',
    '--modules',
    'src/a',
    '--no-review',
    '--merge',
  ]
  t.equal(web.concorde(run).status, 0)
  repository.write({ 'README.md': 'Unsaved\n' })
  t.match(web.concorde(merging('one')).json.error, { code: 'primary_dirty', detail: /README\.md/ })
  repository.git('checkout', 'README.md')
  t.match(web.concorde(merging('one')).json.merge, { combined: ['CHANGELOG.md'] })
  t.strictSame(
    ['README.md', 'apps/api/src/a/1.js', 'apps/web/src/a/new.js'].map((path) =>
      repository.read(path),
    ),
    ['No\n', '// api\n', '// new\n'],
  )
  t.strictSame([repository.git('status', '--porcelain'), repository.has('.concorde')], ['', false])
  t.strictSame(web.concorde(['status']).json.kept, [])
})

if (IS_THOROUGH) {
  t.test(
    'a focus holds for one project, and refuses edits in the rest of the repository',
    async (t) => {
      web.concorde(['focus', 'src/a'])
      const ask = (project, file_path) => {
        const input = JSON.stringify({
          session_id: 's',
          cwd: project.root,
          tool_input: { file_path, content: 'x' },
        })
        return project.concorde(['guard', '--agent', 'claude', '--event', 'before-edit'], { input })
          .stdout
      }
      t.match(ask(web, '../api/src/a/1.js'), /is outside the project/)
      t.match(ask(web, 'src/b/1.js'), /belongs to module\.b/)
      t.notMatch(ask(web, 'src/a/1.js') + ask(api, 'src/b/1.js'), /deny/)
    },
  )

  t.test('closing a task keeps what lies outside the project', async (t) => {
    open(web, 'three').write({ '../../only.txt': 'Only here\n', '../api/run.log': 'Ignored\n' })
    t.match(web.concorde(completing('three')).json.error, { code: 'dirty_worktree' })
    web.concorde(completing('three', '--force'))
    const ref = repository.git(
      'for-each-ref',
      '--format=%(refname)',
      'refs/concorde/projects/apps/web/',
    )
    t.equal(repository.git('show', `${ref}:only.txt`), 'Only here')
    t.equal(
      repository.read('.git/concorde/projects/apps%2Fweb/kept/three/apps/api/run.log'),
      'Ignored\n',
    )
    t.strictSame(api.concorde(['status']).json.kept, [])
  })
}
