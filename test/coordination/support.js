import { chmodSync } from 'node:fs'

export function opening(name, ...flags) {
  return ['task', 'open', name, '--goal', 'Work', '--modules', 'module.a', ...flags]
}

/** Has Git run `script` in each new worktree, until the test ends. */
export function onCheckout(t, project, script) {
  const hook = '.git/hooks/post-checkout'
  chmodSync(project.write({ [hook]: `#!/bin/sh\n${script}\n` }).path(hook), 0o755)
  t.teardown(() => project.write({ [hook]: null }))
}
