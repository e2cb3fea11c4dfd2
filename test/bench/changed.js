import { keyOf, projectOfCode } from './generate.js'

export const CHANGED_MODULE = 17

/** A branch that changes 20 files of one Module, half of them in a commit. */
export function projectOfChange(owner, size) {
  const project = projectOfCode(owner, size)
  const files = project
    .git('ls-files', `packages/${keyOf(CHANGED_MODULE)}/`)
    .trim()
    .split('\n')
  const edit = (paths) => Object.fromEntries(paths.map((path) => [path, 'export {}\n']))
  project.git('switch', '--quiet', '--create', 'change')
  project.write(edit(files.slice(0, 10))).commit('Change')
  return project.write(edit(files.slice(10, 20)))
}
