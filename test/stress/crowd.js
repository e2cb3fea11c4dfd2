import { smallProject } from '../support/project.js'
import t from '../support/tap.js'
import { merging, opening } from '../support/tasks.js'

t.test('16 tasks are opened, delivered and merged at once', async (t) => {
  const project = smallProject(t)
  const names = Array.from({ length: 16 }, (_, index) => `task-${index + 1}`)
  const succeed = async (where, args) => {
    const { status, stderr, json } = await where.start(args).ended
    t.equal(status, 0, `${args.slice(0, 3).join(' ')} ${stderr}`)
    return json
  }
  const carry = async (name) => {
    const { record } = await succeed(project, opening(name))
    await succeed(project.at(record.worktree).write({ [`src/${name}.txt`]: name }), ['delivery'])
    await succeed(project, merging(name))
  }
  await Promise.all(names.map(carry))

  const merged = project.git(
    'log',
    '--first-parent',
    '--format=%(trailers:key=Concorde-Task,valueonly)',
  )
  t.same(merged.split(/\n+/).sort(), names.toSorted(), 'one commit for each')
  for (const name of names) {
    t.equal(project.read(`src/${name}.txt`), name)
    t.match(project.read(`.concorde/decisions/${name}.md`), '## Closed: merged')
  }
  t.same([project.status(), project.git('worktree', 'list').split('\n').length], ['', 1])
  t.equal(project.run(['git', 'fsck', '--no-dangling']).status, 0)
})
