/** A round that is disturbed at one step of being applied, and what must hold afterwards. */
import assert from 'node:assert/strict'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { CHECKOUT } from './concorde.js'
import { smallProject } from './project.js'
import { recover } from './recover.js'

const ROUND = `cd src; echo round >> a.txt; echo round > draft.txt; mv notes.txt moved.txt
  rm -r folder file; echo round > folder; mkdir file; echo round > file/in`
const SANDBOX = ['sandbox', '--modules=module.a', '--type=implement', 'sh', '-ec', ROUND]
const KILL = 'kill -KILL $PPID'

/** Each runs the round, disturbs it at `step`, and judges the outcome. */
export const DISTURBANCES = {
  'a kill'(round, step) {
    round.run(SANDBOX, step, KILL)
    round.assertWholeAfterNextCommand()
  },

  'a kill, and another while the round is undone'(round, step) {
    round.run(SANDBOX, step, KILL)
    round.run(['status'], 1 + (step % 7), KILL, { counts: false })
    round.assertWholeAfterNextCommand()
  },

  'a kill, then an edit'(round, step) {
    round.run(SANDBOX, step, KILL)
    round.shell('echo SAVED >> src/a.txt')
    const { stderr } = round.project.concorde(['status'])
    if (stderr.includes('To apply')) assert.equal(recover(round.project, stderr).status, 0)
    assert.match(round.project.read('src/a.txt'), /SAVED/)
    round.assertNothingLost()
  },

  SIGTERM(round, step) {
    const { status, stderr } = round.run(SANDBOX, step, 'kill -TERM $PPID')
    if (status !== 0) {
      assert.deepEqual([status, round.files()], [143, round.before])
      recover(round.project, stderr)
    }
    assert.equal(round.files(), round.after)
  },

  'an edit in place': (round, step) => assertEditSurvives(round, step, 'echo SAVED >> src/a.txt'),

  'an edit by rename': (round, step) =>
    assertEditSurvives(round, step, 'echo SAVED > saved; mv saved src/a.txt'),
}

function assertEditSurvives(round, step, edit) {
  const { status, stderr } = round.run(SANDBOX, step, edit)
  if (!round.wasDisturbed) return
  assert.match(round.project.read('src/a.txt'), /SAVED/)
  if (status !== 0) assert.match(stderr, /`worktree_changed`/)
  const others = (files) => files.replace(/^src\/a\.txt.*\n/gm, '')
  assert.equal(others(round.files()), others(status === 0 ? round.after : round.before))
  round.assertNothingLost()
}

export class DisturbedRound {
  /** Whether the last round had as many steps as were asked for. */
  wasDisturbed = false

  constructor(t) {
    this.project = smallProject(t).write({ 'src/folder/in': 'in\n', 'src/file': 'file\n' }).commit()
    this.reset()
    this.before = this.files()
    this.shell(ROUND)
    this.after = this.files()
  }

  /** Takes the project back to before the round, with two files that Git does not have. */
  reset() {
    this.shell('git reset -q --hard; git clean -dfq; rm -rf .concorde/unbound')
    this.project.write({ 'src/draft.txt': 'ONLY draft\n', 'src/notes.txt': 'ONLY notes\n' })
    return this
  }

  run(args, step, script, { counts = true } = {}) {
    const { project } = this
    rmSync(project.path('../reached'), { force: true })
    const env = {
      NODE_OPTIONS: `--require=${join(CHECKOUT, 'test/support/apply-steps.cjs')}`,
      STEP: String(step),
      STEP_SCRIPT: script,
      STEP_REACHED: project.path('../reached'),
    }
    const result = project.concorde(args, { env })
    if (counts) this.wasDisturbed = project.has('../reached')
    return result
  }

  shell(script) {
    const { status, stdout, stderr } = this.project.run(['sh', '-ec', script])
    assert.equal(status, 0, stderr)
    return stdout
  }

  /** Every folder and every line below src/, hidden ones included. */
  files() {
    return this.shell('(find src -type d; grep -r "" src) | sort')
  }

  assertWholeAfterNextCommand() {
    const { stderr } = this.project.concorde(['status'])
    assert.ok([this.before, this.after].includes(this.files()), this.files())
    if (stderr.includes('undone')) {
      assert.equal(this.files(), this.before)
      assert.equal(recover(this.project, stderr).status, 0)
      assert.equal(this.files(), this.after)
    } else {
      this.assertNothingLost()
    }
  }

  assertNothingLost() {
    this.shell('test ! -e .git/concorde/apply; mkdir -p .concorde/unbound')
    for (const name of ['draft', 'notes'])
      this.shell(`grep -rq 'ONLY ${name}' src .concorde/unbound`)
  }
}
