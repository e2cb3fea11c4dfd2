/** The steps of a random walk: a user's edits and Git commands, and Concorde's commands in between. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { ENCRYPTED_FILE, LFS_FILE, moveProject, SUBMODULE_FILE } from './git-setups.js'
import { completing, merging } from './tasks.js'

const MAX_TASKS = 3
const APPLY_STEPS = join(import.meta.dirname, 'apply-steps.cjs')

/** A tracked, a new or an ignored file. Two tasks that pick the same tracked file conflict. */
function pickPath(walk) {
  const special = { lfs: LFS_FILE, 'git-crypt': ENCRYPTED_FILE }
  return walk.pick([
    ...['src/a/CHANGELOG.md', 'src/a/CHANGELOG.md', 'src/a/shared.txt', '.env'],
    ...['src/a/', 'src/a/', 'src/a/', 'data/', 'src/a/data/'].map((folder) =>
      walk.newName(`${folder}file`),
    ),
    ...walk.setups.flatMap((name) => special[name] ?? []),
  ])
}

function runSandbox(walk, { checkout, modules }, script) {
  const args = ['sandbox', `--modules=${modules}`, '--type=implement', '--', 'sh', '-c', script]
  if (walk.below(4) > 0) return walk.concorde(checkout, args, 10)
  const env = {
    NODE_OPTIONS: `--require ${APPLY_STEPS}`,
    STEP: walk.below(8) + 1,
    STEP_SCRIPT: 'kill -KILL $PPID',
    STEP_REACHED: `${checkout.tmp}/reached`,
  }
  const result = checkout.concorde(args, { env })
  walk.note(
    result.status === null ? 'killed' : 'sandbox',
    `at step ${env.STEP} of applying: ${script}`,
  )
  return result
}

function mergeTask(walk, { id, state, checkout, target_branch }) {
  const flags = state === 'merging' ? [walk.pick(['--resume', '--abort'])] : walk.recordingCheck
  const { json } = walk.concorde(walk.project, merging(id, ...flags), 90)
  if (json?.error?.code !== 'merge_conflict') return
  // Both sides stay in the history, so this loses nothing.
  checkout.run(['git', 'merge', '--no-edit', '--no-verify-signatures', '-X', 'ours', target_branch])
  walk.note('resolve conflicts', id)
}

/** Each is `[weight, step]`. */
const PROJECT_STEPS = [
  [4, (walk) => walk.note('edit', walk.addLine(walk.project, pickPath(walk)))],
  [
    4,
    (walk) => {
      // Without the flags of merged tasks, a task with the other flag can merge again.
      if (walk.below(2) === 0) walk.project.run(['sh', '-c', 'rm -f src/a/flag*'])
      walk.commitInPrimary()
      walk.note('commit in the primary checkout')
    },
  ],
  [
    1,
    (walk) => {
      const isOnMain = walk.project.git('branch', '--show-current') === 'main'
      walk.project.run([
        'git',
        'switch',
        '--quiet',
        ...(isOnMain ? ['--create', walk.newName('side')] : ['main']),
      ])
      walk.note('switch branch')
    },
  ],
  [
    1,
    (walk) => {
      walk.project = moveProject(walk.project, walk.newName('moved'))
      // In a worktree of a bare repository, Git itself is broken until a command of Concorde repairs it.
      walk.tasks()
      walk.note('move the project')
    },
  ],
  [
    2,
    (walk) =>
      walk.concorde(walk.project, walk.pick([['status'], ['check'], ['trace', 'prune']]), 10),
  ],
]

const TASK_STEPS = [
  [10, (walk, { checkout }) => walk.note('edit', walk.addLine(checkout, pickPath(walk)))],
  [
    3,
    (walk, { id, checkout }) => {
      const word = walk.pick(['left', 'right', 'left', 'right', 'broken', 'mended'])
      checkout.write({ [`src/a/flag-${id}`]: `${word}\n` })
      walk.note('flag', `${id} ${word}`)
    },
  ],
  [
    1,
    (walk, { checkout }) => {
      checkout.git(
        'update-index',
        walk.pick(['--assume-unchanged', '--skip-worktree']),
        'src/a/shared.txt',
      )
      walk.note('hidden edit', walk.addLine(checkout, 'src/a/shared.txt'))
    },
  ],
  [
    1,
    (walk, { checkout }) => {
      if (!checkout.has(SUBMODULE_FILE)) return
      walk.note('commit in a submodule', walk.addLine(checkout, SUBMODULE_FILE))
      checkout.git('-C', 'vendor/lib', 'commit', '--quiet', '--all', '--message', 'By hand')
    },
  ],
  [
    1,
    (walk, { id, state, checkout }) => {
      if (state !== 'delivered') return
      checkout.write({ [`src/a/flag-${id}`]: 'broken\n' }).git('add', '--all')
      checkout.git('commit', '--quiet', '--amend', '--no-edit')
      walk.note('amend a delivery', id)
    },
  ],
  [
    1,
    (walk, { id, checkout }) => {
      walk
        .pick([checkout, walk.project])
        .git('clean', '-xdfq', '--exclude=.husky', '--exclude=/.concorde/framework')
      walk.forgetDeleted()
      walk.note('git clean', id)
    },
  ],
  [
    6,
    (walk, task) => {
      const [marker, path] = [
        walk.newMarker(),
        walk.pick(['shared.txt', 'CHANGELOG.md', walk.newName('new')]),
      ]
      // The program replaces the user's text, and may then break the rules or crash.
      const ending = walk.pick([
        '',
        '',
        '; rm -f src/a/file*',
        '; touch .mcp.json',
        '; kill -KILL $$',
      ])
      const { status } = runSandbox(walk, task, `echo ${marker} > src/a/${path}${ending}`)
      if (status !== null) walk.expect(marker, `the work of a sandbox in ${task.id}`)
    },
  ],
  [3, (walk, { checkout }) => walk.concorde(checkout, ['delivery'], 60)],
  [
    8,
    (walk, task) => {
      if (task.state !== 'merging') walk.concorde(task.checkout, ['delivery'])
      mergeTask(walk, task)
    },
  ],
  [2, (walk, { id }) => walk.concorde(walk.project, completing(id, '--force'), 30)],
]

function pickWeighted(walk, steps) {
  return walk.pick(steps.flatMap(([weight, step]) => Array(weight).fill(step)))
}

export function takeStep(walk) {
  const all = walk.tasks()
  const unfinished = all.find(({ state }) => state === 'merging')
  if (unfinished && walk.below(2) === 0) return mergeTask(walk, unfinished)
  const tasks = all.filter(({ checkout }) => existsSync(checkout.path('.git')))
  if (tasks.length === 0 || (tasks.length < MAX_TASKS && walk.below(5) === 0)) {
    const args = [
      'task',
      'open',
      walk.newName('task'),
      '--goal',
      'Work',
      '--modules',
      walk.modules.join(),
    ]
    return walk.concorde(walk.project, args, 15)
  }
  if (walk.below(4) === 0) return pickWeighted(walk, PROJECT_STEPS)(walk)
  return pickWeighted(walk, TASK_STEPS)(walk, walk.pick(tasks))
}

/** Whatever has happened, every task can still be ended. Returns the errors of those that cannot. */
export function endAllTasks(walk) {
  for (const { id, state } of walk.tasks()) {
    if (state === 'merging') walk.concorde(walk.project, merging(id, '--resume'))
  }
  return walk
    .tasks()
    .flatMap(({ id }) => walk.concorde(walk.project, completing(id, '--force')).json.error ?? [])
}
