/** The values that a parameter may take. Completion must be quick, so nothing here loads the Specs. */

import { basename, join } from 'node:path'
import type { Candidate, Native } from '#schemas/completion'
import type { Config } from '#schemas/config'
import type { Registry } from '#schemas/registry'
import { readStoredFile, unlessDamaged } from '../../base/files/stored.ts'
import { listShortRefNames } from '../../base/git/refs.ts'
import { commandTable } from '../../base/installation/installation.ts'
import { PARTS } from '../../base/parts.ts'
import { GUARDED_AGENTS } from '../../base/programs/agent-hooks.ts'
import { CONFIG, DEFAULT_REGISTRY } from '../../base/project/file-names.ts'
import { type Project, requireProject } from '../../base/project/project.ts'
import { recordFolders, type StateFolder } from '../../base/project/state-folders.ts'
import { callCommand } from '../../cli/call.ts'
import type { Completable, Parameter } from '../../cli/declaration.ts'
import { readBinding } from '../../kernel/records/binding.ts'
import { listRunFolders, readRun } from '../../kernel/records/runs.ts'
import { pagesByTopic } from '../reference/manual.ts'
import { listSchemaNames } from '../reference/schemas.ts'

const BY_PLACEHOLDER: Record<string, Completable> = {
  ID: 'modules',
  TASK: 'tasks',
  RUN: 'runs',
  RUN_ID: 'runs',
  WORKER_RUN: 'worker-runs',
  AGENT: 'agents',
  ISSUE: 'issues',
  REV: 'revisions',
  PART: 'parts',
  FILE: 'files',
  PATH: 'files',
  DIR: 'folders',
  CMD: 'programs',
}

type Source = (folder: string) => Candidate[] | Promise<Candidate[]>

const SOURCES: Record<Exclude<Completable, Native>, Source> = {
  modules(folder) {
    const { root } = requireProject(folder)
    const { registry = DEFAULT_REGISTRY } = readJson<Config>(root, CONFIG)
    const { modules } = readJson<Registry>(root, registry)
    return modules.map(({ id, title }) => ({ word: id, help: title }))
  },
  tasks: (folder) => listRecords(requireProject(folder), 'tasks'),
  runs: (folder) => listRuns(requireProject(folder)),
  'worker-runs': (folder) => listWorkerRuns(requireProject(folder)),
  traces(folder) {
    const project = requireProject(folder)
    const tasks = [...listRecords(project, 'tasks'), ...listRecords(project, 'history')]
    return [...tasks, ...listRuns(project), ...listWorkerRuns(project)]
  },
  async 'kept-work'(folder) {
    const { kept } = await callCommand(requireProject(folder), 'trace list', { kept: true })
    return kept.flatMap(({ id, kind }) => (id ? { word: id, help: kind } : []))
  },
  async issues(folder) {
    const { issues } = await callCommand(requireProject(folder), 'issues list', {})
    return issues.map(({ id, title }) => ({ word: id, help: title }))
  },
  async revisions(folder) {
    return toCandidates(['HEAD', ...(await listShortRefNames(folder))])
  },
  operations: () =>
    toCandidates(commandTable().commands.flatMap(({ name }) => /^run (.+)/.exec(name)?.[1] ?? [])),
  agents: () => toCandidates(GUARDED_AGENTS),
  parts: () => toCandidates(PARTS.filter((part) => part !== 'distribution')),
  schemas: () =>
    toCandidates([...listSchemaNames(), ...commandTable().commands.map(({ name }) => name)]),
  pages: () => toCandidates([...pagesByTopic().keys()]),
  nothing: () => [],
}

/** The values of a parameter, or which of its own completions the shell should use. */
export async function listValues(
  name: string,
  { choices, completes, value = name.toUpperCase() }: Parameter,
  folder: string,
): Promise<Candidate[] | Native> {
  if (choices) return toCandidates(choices)
  const kind = completes ?? BY_PLACEHOLDER[value.replace(/\.{3}$/, '')] ?? 'nothing'
  if (kind === 'files' || kind === 'folders' || kind === 'programs') return kind
  return SOURCES[kind](folder)
}

function listRecords(project: Project, kind: StateFolder): Candidate[] {
  return toCandidates(recordFolders(project, kind).map((folder) => basename(folder)))
}

/** In a task's worktree, the runs of that task. Elsewhere, those of every current task and of none. */
function listRuns(project: Project): Candidate[] {
  const own = readBinding(project.root)?.traces
  const folders = own
    ? listRunFolders(own)
    : [
        ...recordFolders(project, 'tasks').flatMap((task) =>
          listRunFolders(join(task, 'workspace')),
        ),
        ...recordFolders(project, 'unbound'),
      ]
  return [...folders, ...recordFolders(project, 'lobby')]
    .flatMap((folder) => unlessDamaged(() => readRun(project, folder)) ?? [])
    .filter(({ node }) => node.id.startsWith('r-'))
    .map(({ node, status }) => ({ word: node.id, help: status }))
}

/** Those that `run-worker` started by itself. */
function listWorkerRuns(project: Project): Candidate[] {
  return listRecords(project, 'unbound').filter(({ word }) => word.startsWith('w-'))
}

function toCandidates(words: readonly string[]): Candidate[] {
  return words.map((word) => ({ word }))
}

function readJson<Value>(root: string, path: string): Value {
  return JSON.parse(new TextDecoder().decode(readStoredFile(path, 'unreadable_file', root)))
}
