import { chmodSync } from 'node:fs'

/** Installs a Git hook until the test ends, or until what this gives is called. */
export function hook(t, project, name, script) {
  const path = `.git/hooks/${name}`
  chmodSync(project.write({ [path]: `#!/bin/sh\n${script}\n` }).path(path), 0o755)
  const remove = () => project.has(path) && project.write({ [path]: null })
  t.teardown(remove)
  return remove
}
