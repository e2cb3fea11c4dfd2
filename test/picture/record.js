/**
 * `node test/picture/record.js`: makes the README's picture again. It types a command into tmux, in the
 * example shop, where the pinned Claude Code follows a scripted model.
 */
import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { bash, finish, useClaude, withScriptedModel } from '../support/agents.js'
import { CHECKOUT } from '../support/concorde.js'
import { shop } from '../support/docsite.js'
import { toSvg } from './svg.js'

const PICTURE = 'share/pictures/task-run.svg'
const COLUMNS = 115
const COMMAND =
  "concorde task run retry --goal 'Try a declined charge at most three times' --modules src/payments"

/** The model makes the demo's three rounds of edits: an off-by-one, a bent test, and a sound change. */
const EDITS = readFileSync(join(CHECKOUT, 'share/example/scripted-worker.mjs')).toString('base64')
const SCRIPT = {
  'Review code against its Specs': [
    finish({ output: { summary: 'It keeps the promises.', findings: [], resolved: [] } }),
  ],
  '.': [1, 2, 3].flatMap((round) => [
    bash(
      `CONCORDE_ROUND=${round} node --input-type=module -e "$(echo ${EDITS} | base64 -d)" </dev/null`,
    ),
    finish({
      summary: 'A declined charge is tried three times at most.',
      output: { addresses: ['req.payments.attempt-limit'] },
    }),
  ]),
}

/** Each prompt signals that the command before it has ended. */
const SESSION = `
terminal() { tmux -u -S ../tmux -f /dev/null "$@"; }
export PATH=$PWD/.concorde/bin:$PATH PROMPT_COMMAND='PS1="$ "; tmux wait-for -S prompt'
terminal new-session -d -x ${COLUMNS} -y 60 'bash --norc'
trap 'terminal kill-server' EXIT
terminal wait-for prompt
terminal send-keys -l "$1" \\; send-keys Enter \\; wait-for prompt
terminal capture-pane -p -e
`

const removals = []
try {
  const project = shop(
    { teardown: (remove) => removals.push(remove) },
    'method,coordination,issues',
  )
  const argv = ['sh', '-ec', SESSION, 'sh', COMMAND]
  const options = { direct: true, env: { LANG: 'C.UTF-8' } }
  const { stdout, stderr } = withScriptedModel(useClaude(project).commit(), SCRIPT, argv, options)
  assert.match(stdout, /retry is delivered/, stdout + stderr)
  assert.ok(!stdout.includes(project.folder), 'the picture names no folder of this machine')
  writeFileSync(join(CHECKOUT, PICTURE), toSvg(stdout.replace(/[\s$]*$/, ''), COLUMNS))
} finally {
  for (const remove of removals) remove()
}
