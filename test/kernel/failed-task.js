import { costing, finish, useClaude, withScriptedModel } from '../support/agents.js'
import { checksFile } from '../support/checks.js'
import { smallProject } from '../support/project.js'
import { openTask } from '../support/tasks.js'
import { IS_THOROUGH } from '../support/users.js'
import { FIRST_ROUND, grant, say, useScript } from '../support/workers.js'

/** Prints 400 passing tests in colour. The one in the middle fails unless src/a.txt says "right". */
const SUITE = String.raw`
passing() { for n in $(seq $1 $2); do printf '\033[32m✔\033[39m keeps rule %s (1ms)\n' $n; done; }
passing 1 200
grep -q 'right\|^a$' src/a.txt && exit
printf '\033[31m✖ charges once (2ms)\033[39m\n  AssertionError: expected right, got <b>%s</b>\a\n' "$(cat src/a.txt)"
passing 201 400
exit 1`

const ROUNDS = [1, 2, 3, 4]
const DONE = { output: { addresses: [] } }

/**
 * The task `job`. Its `run implement` fails a check in each of four rounds. Then a run is refused, and
 * so is the work of a real Claude Code, which `run-worker` starts in the task's worktree.
 */
export function createFailedTask(t) {
  const project = smallProject(t).write({
    'src/suite.sh': SUITE,
    ...checksFile({ suite: { argv: ['sh', 'src/suite.sh'] } }),
  })
  const edit = `echo wrong-$CONCORDE_ROUND > src/a.txt; ${say(DONE)}`
  const task = openTask(
    (IS_THOROUGH ? useClaude(project) : useScript(project, edit)).commit(),
    'job',
  )
  const script = ROUNDS.flatMap((n) => [
    costing(0, { tool: 'Bash', input: { command: `echo wrong-${n} > src/a.txt` } }),
    costing(0, finish(DONE)),
  ])
  const { run_id } = withScriptedModel(task, script, ['run', 'implement']).json
  task.concorde(['run', 'implement', '--modules', 'module.none'])

  const entries = [
    { path: '.gitignore', level: 'ro' },
    { path: 'src/', level: 'rw' },
  ]
  grant(useClaude(task), 'implement', entries).write({ '../brief.md': 'Do the job.' })
  const usage = { input_tokens: 9000, cache_read_input_tokens: 3000, output_tokens: 500 }
  const stray = { tool: 'Bash', input: { command: 'rm .gitignore; echo x > stray.txt' } }
  const steps = [stray, finish()].map((step) => ({ ...step, usage }))
  const refused = withScriptedModel(task, steps, FIRST_ROUND).json
  task.git('checkout', '.concorde/workers.json')
  return { project, task, run_id, refused }
}
