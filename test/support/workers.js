import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { withScriptedModel } from './agents.js'
import { projectWith } from './project.js'

export const SETTINGS = '.concorde/workers.json'
export const MODEL_MAP = '../home/.config/concorde/models.json'
export const BRIEF = 'Do the job.'

/** Each level once. `secret.txt` is hidden. */
const ENTRIES = [
  { path: '.npmrc', level: 'rw' },
  { path: 'named.txt', level: 'names' },
  { path: 'src/a/', level: 'rw' },
  { path: 'src/b/', level: 'ro' },
]

const FILES = {
  '.npmrc': 'fund=true\n',
  'named.txt': 'UNSEEN by name\n',
  'secret.txt': 'UNSEEN at all\n',
  'src/a/a.txt': 'a\n',
  'src/b/b.txt': 'readable\n',
  '../home/diary.txt': 'UNSEEN at home\n',
}

/** A project with a brief and a grant beside it. Whatever no worker may read holds `UNSEEN`. */
export function workerProject(t, { user, files } = {}) {
  const project = projectWith(t, { user, modules: { a: {} }, files: { ...FILES, ...files } })
  return grant(project).write({ '../brief.md': BRIEF })
}

export function grant(project, task_type = 'implement', entries = ENTRIES) {
  const rest = { modules: ['module.a'], context_identity: 'none', terms: [], glossary: null }
  return project.write({ '../grant.json': { task_type, entries, ...rest } })
}

/** Makes a shell script the project's worker. `command` adds to its entry in the model map. */
export function useScript(project, script, { command, limits } = {}) {
  return project.write({
    [SETTINGS]: {
      schema_version: 2,
      enabled_models: { script: {} },
      default: { backend: 'command', model: 'script' },
      limits,
    },
    [MODEL_MAP]: {
      schema_version: 1,
      models: { script: { command: { argv: ['sh', '-c', script], ...command } } },
    },
  })
}

/** A line of shell that prints a worker result. */
export function say(fields = {}) {
  return `printf '%s\\n' '${JSON.stringify({ status: 'ok', summary: 'Done.', ...fields })}'`
}

export const FIRST_ROUND = ['run-worker', '--grant', '../grant.json', '--brief', '../brief.md']

export function nextRound({ json }) {
  return ['run-worker', '--resume', json.worker_run, '--brief', '-']
}

export function runWorker(project, flags = [], options = {}) {
  return project.concorde([...FIRST_ROUND, ...flags], options)
}

export function runAgent(project, script, flags = [], options = {}) {
  return withScriptedModel(project, script, [...FIRST_ROUND, ...flags], options)
}

/** Takes back what workers did to the worktree. The records and the settings stay. */
export function restore(project) {
  project.git('checkout', '--quiet', '--', '.')
  project.git('clean', '--quiet', '--force', '-d', '--exclude', SETTINGS)
}

/** Git's status of all but the settings. */
export function changesIn(project) {
  return project.git('status', '--porcelain', '--untracked-files=all', '--', `:!${SETTINGS}`)
}

/** The text of every file below `folder`. */
export function recordsIn(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'))
    .join('\n')
}
