import { readdirSync, statSync, truncateSync } from 'node:fs'
import { check, checksFile } from '../../support/checks.js'
import { meetingPoint, online } from '../../support/meeting-point.js'
import { smallProject } from '../../support/project.js'
import t from '../../support/tap.js'
import { openTask } from '../../support/tasks.js'
import { FEWER_USERS } from '../../support/users.js'

const MIB = 2 ** 20

function ignoring(t, user) {
  const project = smallProject(t, { user })
  const rules = `${project.read('.gitignore')}\n/dist/\n/target/\n`
  return project.write({ '.gitignore': rules }).commit()
}

for (const user of FEWER_USERS) {
  const test = (title, body) => t.test(`${title}, as ${user.name}`, body)
  const project = ignoring(t, user)

  test('a build may remove its output folder, be it there or not', async (t) => {
    const build = 'cat dist/old || true; rm -rf dist; mkdir dist; cp src/a.txt dist; ls dist'
    t.same(check(project, { build }).statuses, { build: 'passed' })
    t.notOk(project.has('dist'))
    t.equal(check(project.write({ 'dist/old': 'old\n' }), { build }).logs.build, 'old\na.txt\n')
    t.same(readdirSync(project.path('dist')), ['old'])
  })

  // verifies: scenario.execution.read-only
  test('what a check writes reaches neither the worktree nor the next check', async (t) => {
    project.write({ 'dist/deep/file': 'file\n', 'dist/same': 'same\n', 'dist/moved/f': 'f\n' })
    project.link('dist/link', 'same')
    project.run(['sh', '-c', 'echo latin > "dist/$(printf "caf\\351")"'])
    t.teardown(() => project.run(['rm', '-r', 'dist']))
    const look = `find src dist ! -type l -printf '%p %y %m %Ts\\n' | sort; grep -Ra . src dist | sort`
    const real = project.run(['sh', '-c', look]).stdout
    const { logs, statuses } = check(project, {
      first: look,
      writes: `touch -r dist/same stamp; echo SAME > dist/same; touch -r stamp dist/same
        rm src/a.txt; mkdir src/a.txt; mv dist/moved dist/elsewhere; ln -sf deep/file dist/link
        rm -r dist/deep; ln -s ${project.root}/src dist/deep; mkfifo dist/pipe
        mkdir -p src/new/closed; touch src/new/closed/f; chmod 0 src/new/closed src .`,
      second: look,
    })
    t.equal(statuses.writes, 'passed')
    t.match(real, 'latin')
    t.same([logs.first, logs.second, project.run(['sh', '-c', look]).stdout], [real, real, real])
    t.same(readdirSync(project.tmp), [])
  })

  test("Git tells the check's own changes from the files that were only copied", async (t) => {
    project.run(['touch', '-d', '2020-01-01', 'src/a.txt'])
    project.git('update-index', '--refresh')
    const { logs } = check(project, {
      git: 'git diff-files --name-only src; echo new > src/a.txt; git status --short src',
    })
    t.equal(logs.git, ' M src/a.txt\n')
  })
}

t.test('checks that run side by side do not see what the others write', async (t) => {
  const project = ignoring(t)
  const { visit, arrival } = await meetingPoint(t)
  const script = (id) => online(`touch mark-${id}; ${visit}; find ${project.folder} -name 'mark-*'`)
  project.write(checksFile({ one: script('one'), two: script('two') }))
  const { ended } = project.start(['check', '--jobs', '2'])
  for (const response of await arrival(2)) response.end()
  t.same(
    (await ended).json.checks.map(({ log }) => project.read(log).trim()),
    [project.path('mark-one'), project.path('mark-two')],
  )
})

t.test('the large files of a huge ignored folder are linked, yet can be written', async (t) => {
  const project = ignoring(t)
  const sizes = { 'target/huge': 257 * MIB, 'target/large': MIB, 'target/tool': MIB, 'dist/f': MIB }
  for (const [path, size] of Object.entries(sizes)) {
    truncateSync(project.write({ [path]: 'old' }).path(path), size)
  }
  project.write({ 'target/small': '' }).run(['chmod', '+x', 'target/tool'])
  const links = 'find target dist -type l | sort'
  const { logs } = check(project, {
    reads: `${links}; head -c 3 target/huge`,
    replaces: 'rm -r target; mkdir target; echo new > target/huge; cat target/*',
    listed: { sh: links, scratch: ['target/large'] },
    overwrites: 'echo new > target/large; cat target/large',
  })
  t.same(logs, {
    reads: 'target/huge\ntarget/large\nold',
    replaces: 'new\n',
    listed: 'target/huge\n',
    overwrites: 'new\n',
  })
  t.equal(statSync(project.path('target/large')).size, MIB)
})

t.test("in a task, a check finds its project under the primary checkout's name too", async (t) => {
  const task = openTask(smallProject(t), 'job').write({ 'src/a.txt': 'of the task\n' })
  t.equal(check(task, { named: 'cat ../project/src/a.txt' }).logs.named, 'of the task\n')
})
