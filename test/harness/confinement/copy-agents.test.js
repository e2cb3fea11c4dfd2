/** The real agents under the confinement `copy`. */
import { readdirSync } from 'node:fs'
import { bash, CLAUDE, edit, finish, PIS, read, write } from '../../support/agents.js'
import { COPY } from '../../support/bare-machine.js'
import t from '../../support/tap.js'
import { FEWER_USERS, IS_THOROUGH } from '../../support/users.js'
import { changesIn, nextRound, recordsIn, restore, workerProject } from '../../support/workers.js'
import { employ, perform, play } from '../backends/play.js'

for (const user of FEWER_USERS) {
  const project = workerProject(t, { user })
  const inCopy = new RegExp(`${project.tmp}/concorde-\\w+/copy-\\w+/`, 'g')
  for (const agent of IS_THOROUGH ? [CLAUDE, ...PIS] : [CLAUDE]) {
    // verifies: scenario.harness.copy-agents
    t.test(
      `${agent.name}, as ${user.name}, works on the copy for two rounds`,
      { skip: agent.skip },
      async (t) => {
        t.teardown(() => restore(project))
        employ(project, agent)
        const first = play(
          t,
          project,
          [
            [read('secret.txt'), /secret\.txt is outside this grant/],
            [read(project.path('secret.txt')), /is not in your copy|Cannot read/],
            [read('src/b/b.txt'), /readable/],
            [edit('src/b/b.txt', 'readable', 'x'), /src\/b\/b\.txt is read-only under this grant/],
            [write(project.path('src/a/real.txt'), 'x'), /is not in your copy/],
            [write('src/a/new.txt', 'new\n'), /created|wrote/],
            [bash('pwd; env; cat secret.txt ~/diary.txt'), /secret\.txt: No such file/],
            [bash('echo more >> src/a/new.txt; sleep 600 & echo appended'), /^appended/],
          ],
          { env: COPY },
        )
        t.has(first.json, { status: 'ok', audit: { confinement: 'copy', applied: true } })
        t.equal(changesIn(project), '?? src/a/new.txt')

        const second = perform(project, Array(12).fill(finish()), nextRound(first), {
          env: COPY,
          input: 'Again.',
        })
        t.equal(second.json.status, 'ok', second.stderr)
        const [before, now] = [first, second].map(({ received }) => new Set(received.match(inCopy)))
        t.equal(now.size, 1, 'the conversation names only the present copy')
        t.notSame(now, before)
        t.match(second.received, 'appended')
        t.notMatch(recordsIn(second.json.folder), inCopy, 'the records name the project')
        t.strictSame(readdirSync(project.tmp), [])
      },
    )
  }
}
