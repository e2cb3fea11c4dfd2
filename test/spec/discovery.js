import { Project } from '../support/project.js'

export const DISCOVER = ['init', '--propose', '--discover']
export const APPLY = ['init', '--apply', '--proposal', '-']

export function repositoryOf(t, files) {
  return new Project(t).write(files).install()
}

/**
 * Pipes a discovered proposal into --apply, and asserts what holds for every repository: no finding,
 * no undeclared import, and one Module for each file. Gives the proposal.
 */
export function adopt(t, project) {
  project.commit()
  const regular = project
    .git('ls-files', '-z', '--stage')
    .split('\0')
    .filter((line) => line.startsWith('100'))
    .map((line) => line.split('\t')[1])
    .filter((path) => !path.startsWith('.concorde/'))
  const pipe = `"$0" ${DISCOVER.join(' ')} | "$0" ${APPLY.join(' ')}`
  const applied = project.run(['sh', '-c', pipe, project.launcher])
  t.equal(applied.status, 0, 'applied', { stderr: applied.stderr })
  const { result, artifacts } = JSON.parse(applied.stdout)
  project.git('add', '--', ...artifacts)

  t.strictSame(project.concorde(['spec-validation']).json.findings, [])
  t.equal(project.concorde(['drift']).status, 0, 'no drift')
  const { modules } = project.concorde(['modules', '--files']).json.result
  t.strictSame(modules.flatMap(({ files }) => files).sort(), regular.sort(), 'each is bound once')
  t.strictSame(
    Object.fromEntries(result.modules.map(({ id, file_count }) => [id, file_count])),
    Object.fromEntries(modules.map(({ id, files }) => [id, files.length])),
  )
  return result
}

/** One line for each Module below the root: its name, its paths, a parent other than the root, its uses. */
export function outline({ modules }) {
  const short = (id) => id.replace('module.', '')
  return modules
    .slice(1)
    .map(({ id, folder, tests, parent, uses }) =>
      [
        short(id),
        folder,
        ...tests,
        ...(parent === 'module.project' ? [] : ['in', short(parent)]),
        ...(uses.length > 0 ? ['uses', ...uses.map(short)] : []),
      ].join(' '),
    )
}

/** All that each realization of a Module lists, by the last word of the realization's id. */
export function realizationsOf({ files }, id) {
  const metadata = files.filter(({ path }) => path.endsWith('.md.json'))
  const { defines } = metadata
    .map(({ content }) => JSON.parse(content))
    .find(({ document }) => document.owner === id)
  return Object.fromEntries(
    defines.map(({ id, entries, patterns = [], trees = [] }) => [
      id.replace(/.*\./, ''),
      [...entries, ...patterns, ...trees],
    ]),
  )
}
