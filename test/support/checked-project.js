import assert from 'node:assert/strict'
import { projectWith } from './project.js'
import { SETTINGS } from './workers.js'

const check = (id, script) => ({
  checks: [{ id, argv: ['sh', '-c', script], timeout_seconds: 60 }],
})

/** `a` passes its check once its file says `right`. `user` uses it, and `other` does not. */
export function checkedProject(t) {
  return projectWith(t, {
    modules: {
      root: { contains: ['a', 'user', 'other'] },
      a: { binds: ['src/a/'] },
      user: { binds: ['src/user/'], uses: ['a'] },
      other: { binds: ['src/other/'] },
    },
    files: {
      'src/a/a.txt': 'wrong\n',
      'src/a/old.txt': 'old\n',
      'src/user/user.txt': 'user\n',
      'src/other/other.txt': 'other\n',
      'secret.txt': 'UNSEEN\n',
      '.concorde/checks/module.a.json': check(
        'check.a',
        'grep right src/a/a.txt || { echo "it says $(cat src/a/a.txt)"; exit 4; }',
      ),
      '.concorde/checks/module.user.json': check('check.user', '! grep breaking src/a/a.txt'),
      '.concorde/checks/module.other.json': check('check.other', 'false'),
      [SETTINGS]: {},
    },
  })
}

let opened = 0

/** Opens a task on `a` with the project's worker settings, and gives its workspace. */
export function openWorkspace(project, goal = 'Make it right.') {
  const task = `task-${++opened}`
  const args = ['task', 'open', task, '--goal', goal, '--modules', 'module.a']
  const { status, stderr, json } = project.commit().concorde(args)
  assert.equal(status, 0, stderr)
  const workspace = project.at(json.record.worktree)
  return Object.assign(workspace, { task, launcher: workspace.path('.concorde/bin/concorde') })
}
