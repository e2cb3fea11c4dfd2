import assert from 'node:assert/strict'

/** Runs `concorde grant` for Modules given by their keys, as in `'a,b'`. */
export function runGrant(project, keys, type, ...flags) {
  const modules = keys.replace(/[^,]+/g, 'module.$&')
  return project.concorde(['grant', '--modules', modules, '--type', type, ...flags])
}

export function grantOf(...args) {
  const { status, stderr, json } = runGrant(...args)
  assert.equal(status, 0, stderr)
  return json.result
}

/** The level of each entry whose path starts with `prefix`. */
export function levelsOf({ entries }, prefix = '') {
  const matching = entries.filter(({ path }) => path.startsWith(prefix))
  return Object.fromEntries(matching.map(({ path, level }) => [path, level]))
}

export function emptyFiles(paths) {
  return Object.fromEntries(paths.map((path) => [path, '']))
}

/** Puts a shared project back as it was committed. */
export function restore(project) {
  project.git('reset', '--quiet', '--hard')
  project.git('clean', '--quiet', '--force', '-d')
  return project
}

export function external(target) {
  return { kind: 'external', target, reason: 'Needed.' }
}
