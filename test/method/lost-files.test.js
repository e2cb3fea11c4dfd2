/** A change that reaches the worktree only in part could pass its checks and still break the project. */

import { openWorkspace } from '../support/checked-project.js'
import { checksFile } from '../support/checks.js'
import { projectWith } from '../support/project.js'
import t from '../support/tap.js'
import { useScript } from '../support/workers.js'

const project = projectWith(t, {
  modules: { root: { contains: ['a'], trees: ['./'] }, a: { trees: ['src/a/'] } },
  files: {
    'src/a/main.txt': 'main\n',
    'src/a/old.txt': 'old\n',
    ...checksFile({ data: '! grep needs src/a/main.txt || test -f src/a/data.txt' }),
  },
})

/** The second round saves what it was told. */
function implement(firstRound) {
  const script = `if [ $CONCORDE_ROUND = 1 ]; then ${firstRound}; else cat > src/a/told.txt; fi; echo Done.`
  const task = openWorkspace(useScript(project, script))
  return { task, result: task.concorde(['run', 'implement', '--rounds', '1']).json }
}

t.test("a file that the worker's own .gitignore hides is dropped, and it is told", async (t) => {
  const { task, result } = implement(
    'cd src/a; echo data.txt > .gitignore; echo 1 > data.txt; echo needs data >> main.txt',
  )
  t.equal(result.error.code, 'checks_failed')
  t.notOk(task.has('src/a/data.txt'))
  t.match(task.read('src/a/told.txt'), /were discarded.*- src\/a\/data\.txt/s)
})

t.test('a file that was moved out of the grant is back in its place', async (t) => {
  const { task, result } = implement(
    'mv src/a/main.txt src; echo more >> src/main.txt; rm src/a/old.txt',
  )
  t.equal(result.status, 'ok')
  t.equal(task.status(), ' D src/a/old.txt\n?? src/a/told.txt')
})
