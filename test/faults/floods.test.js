import { checksFile } from '../support/checks.js'
import { smallProject } from '../support/project.js'
import { recover } from '../support/recover.js'
import t from '../support/tap.js'
import { checking, deliveredTask, merging } from '../support/tasks.js'

const project = smallProject(t)
const sandboxed = (script) =>
  project.concorde(['sandbox', '--modules=module.a', '--type=implement', 'sh', '-c', script])

t.test(
  'files that are too large together are not applied, and the small edit is kept',
  async (t) => {
    const script = 'cd src; echo edited > a.txt; truncate -s 100M one two; truncate -s 101M three'
    const { stderr } = sandboxed(script)
    t.match(stderr, /`limit_exceeded`\n.*301 MiB, mostly in src\/three/)
    t.equal(project.status(), '')
    recover(project, stderr)
    t.equal(project.status(), ' M src/a.txt')
    project.git('checkout', '.')
  },
)

t.test('too many new files are not applied', async (t) => {
  const { stderr } = sandboxed('cd src; seq 10001 | xargs touch')
  t.match(stderr, /`limit_exceeded`\n.*added 10001, mostly in src\//)
  t.equal(project.status(), '')
})

t.test("a merge's check that prints too much is stopped", async (t) => {
  deliveredTask(project, 'job')
  const { json } = project.concorde(
    merging('job', ...checking('head -c 300M /dev/zero | tr "\\0" x; sleep 60')),
  )
  t.match(json.error.causes, [{ code: 'check_failed', detail: 'printing over 256 MiB' }])
})

t.test('a check that prints too much is stopped', async (t) => {
  const flood = "head -c 300M /dev/zero | tr '\\0' x; sleep 60"
  const { json } = project.write(checksFile({ flood })).concorde(['check'])
  t.match(json.error.causes, [{ code: 'check_failed', detail: 'printing over 256 MiB' }])
})
