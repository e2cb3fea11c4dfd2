/** How Concorde starts other programs, and what CONCORDE_DEBUG tells of them. */
import { DISPATCHER } from '../support/concorde.js'
import { hook, withoutSandbox } from '../support/git-hook.js'
import { smallProject } from '../support/project.js'
import t from '../support/tap.js'
import { opening } from '../support/tasks.js'

const project = smallProject(t)

t.test("a hook's background job does not hold up the command", async (t) => {
  const running = project.path('../job-running')
  project.write({ '../job-running': '' })
  t.teardown(() => project.write({ '../job-running': null }))
  // The job inherits Git's pipes, and runs until this test has ended.
  withoutSandbox(project)
  hook(t, project, 'post-checkout', `(while [ -e '${running}' ]; do sleep 0.2; done) &`)
  t.has(project.concorde(opening('hooked'), { through: ['timeout', '120'] }), { status: 0 })
})

t.test('CONCORDE_DEBUG logs each program with its time, and changes no output', async (t) => {
  const args = ['doctor', '--jq', '[.checks[].id]']
  const plain = project.concorde(args)
  const debugged = project.concorde(args, { env: { CONCORDE_DEBUG: '1' } })
  t.equal(debugged.stdout, plain.stdout)
  t.notMatch(plain.stderr, 'concorde debug')
  t.match(debugged.stderr, /^concorde debug \[\d+\]: \d+ ms, status 0: git .*worktree/m)
  t.match(debugged.stderr, /^concorde debug \[\d+\]: \d+ ms, status 0: \S*bwrap --version$/m)
})

t.test(
  'CONCORDE_DEBUG shows the stack of an internal error, which is otherwise hidden',
  async (t) => {
    project.write({
      '../defect.cjs': `require('node:crypto').createHash = () => { throw new TypeError('planted') }`,
    })
    const argv = [process.execPath, '-r', project.path('../defect.cjs'), DISPATCHER]
    const grant = [...argv, 'grant', '--modules', 'module.a', '--type', 'implement']
    const plain = project.run(grant)
    t.match(plain.json.error, { code: 'internal_error', remediation: /CONCORDE_DEBUG=1/ })
    t.notMatch(plain.stderr, /^\s+at /m)
    t.match(
      project.run(grant, { env: { CONCORDE_DEBUG: '1' } }).stderr,
      /TypeError: planted\n\s+at /,
    )
  },
)
