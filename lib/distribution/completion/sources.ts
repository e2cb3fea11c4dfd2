/** The values that a parameter may take. Completion must be quick, so nothing here loads the Specs. */

import type { Candidate, Native } from '#schemas/completion'
import type { Config } from '#schemas/config'
import type { Registry } from '#schemas/registry'
import { listIfPresent } from '../../base/files/files.ts'
import { readStoredFile } from '../../base/files/stored.ts'
import { listShortRefNames } from '../../base/git/refs.ts'
import { commandTable } from '../../base/installation/installation.ts'
import { PARTS } from '../../base/parts.ts'
import { CONFIG, DEFAULT_REGISTRY } from '../../base/project/file-names.ts'
import { requireProject } from '../../base/project/project.ts'
import { statePath } from '../../base/project/state-folders.ts'
import { callCommand } from '../../cli/call.ts'
import type { Completable, Parameter } from '../../cli/declaration.ts'
import { pagesByTopic } from '../reference/manual.ts'
import { listSchemaNames } from '../reference/schemas.ts'

const BY_PLACEHOLDER: Record<string, Completable> = {
  ID: 'modules',
  TASK: 'tasks',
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
  tasks(folder) {
    const entries = listIfPresent(statePath(requireProject(folder), 'tasks'))
    return toCandidates(entries.map(({ name }) => name).filter((name) => !name.startsWith('.')))
  },
  async issues(folder) {
    const { issues } = await callCommand(requireProject(folder), 'issues list', {})
    return issues.map(({ id, title }) => ({ word: id, help: title }))
  },
  async revisions(folder) {
    return toCandidates(['HEAD', ...(await listShortRefNames(folder))])
  },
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

function toCandidates(words: readonly string[]): Candidate[] {
  return words.map((word) => ({ word }))
}

function readJson<Value>(root: string, path: string): Value {
  return JSON.parse(new TextDecoder().decode(readStoredFile(path, 'unreadable_file', root)))
}
