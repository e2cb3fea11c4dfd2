import { appendFileSync, chmodSync, mkdirSync } from 'node:fs'

/** Installs a Git hook until the test ends, or until what this gives is called. */
export function hook(t, project, name, script) {
  const path = `.git/hooks/${name}`
  chmodSync(project.write({ [path]: `#!/bin/sh\n${script}\n` }).path(path), 0o755)
  const remove = () => project.has(path) && project.write({ [path]: null })
  t.teardown(remove)
  return remove
}

/** Sets `.concorde/sandbox.json`, and keeps it out of `git status`. */
export function setSandbox(project, settings) {
  const folder = project.git('rev-parse', '--path-format=absolute', '--git-common-dir')
  mkdirSync(`${folder}/info`, { recursive: true })
  appendFileSync(`${folder}/info/exclude`, '\n/.concorde/sandbox.json\n')
  return project.write({ '.concorde/sandbox.json': settings })
}

/** For a test whose hooks and `--check` commands act on the world outside, for example to pause a command. */
export function withoutSandbox(project) {
  return setSandbox(project, { outside: ['hooks', '--check'] })
}
