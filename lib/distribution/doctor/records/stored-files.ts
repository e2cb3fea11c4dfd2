/** Lists the files that Concorde reads from .concorde/ and .git/concorde/, each with its test. */

import { accessSync, constants, existsSync, statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import acceptancesShape from '#schemas/acceptances'
import roundJournalShape from '#schemas/apply-journal'
import bindingShape from '#schemas/binding'
import timesShape from '#schemas/check-times'
import checkedShape from '#schemas/checked'
import checksShape from '#schemas/checks'
import intentShape from '#schemas/commit-intent'
import configShape from '#schemas/config'
import escalationShape from '#schemas/escalation'
import journalShape from '#schemas/install-journal'
import sourceShape from '#schemas/issue-source'
import keptShape from '#schemas/kept-record'
import preparationShape from '#schemas/preparation'
import manifestShape from '#schemas/protocol-manifest'
import receiptShape from '#schemas/receipt'
import registryShape from '#schemas/registry'
import resultShape from '#schemas/run-result'
import sandboxShape from '#schemas/sandbox-settings'
import taskShape from '#schemas/task'
import runOptionsShape from '#schemas/task-run-options'
import tracingShape from '#schemas/tracing'
import workersShape from '#schemas/workers'
import workflowShape from '#schemas/workflow-record'
import type { ErrorCode } from '../../../base/errors/codes.ts'
import { listIfPresent, statIfPresent } from '../../../base/files/files.ts'
import {
  damagedFile,
  readRecord,
  readSettingsFile,
  readStoredFile,
  requireRegularFile,
  unlessDamaged,
} from '../../../base/files/stored.ts'
import { listOtherWorktrees } from '../../../base/git/worktrees.ts'
import { journalFile } from '../../../base/installation/journal.ts'
import { isObject } from '../../../base/json/json.ts'
import type { Shape } from '../../../base/json/shape.ts'
import { RECEIPT } from '../../../base/parts.ts'
import { applyFolderOf } from '../../../base/project/apply-folder.ts'
import {
  CHECK_TIMES,
  CONFIG,
  DEFAULT_REGISTRY,
  SANDBOX_FILE,
  TASK_RUN_OPTIONS,
  UPDATE_MARK,
  WORKERS_FILE,
} from '../../../base/project/file-names.ts'
import { primaryFile } from '../../../base/project/primary.ts'
import type { Project } from '../../../base/project/project.ts'
import { type StateFolder, statePath } from '../../../base/project/state-folders.ts'
import { locationFile } from '../../../base/recovery/recover-project.ts'
import { backupsPath } from '../../../base/recovery/task-backups.ts'
import { isSettingsFile } from '../../../base/text/repair-remedy.ts'
import { decodeText } from '../../../base/text/text.ts'
import { storePath } from '../../../kernel/kept/store.ts'
import { intentFile } from '../../../kernel/primary/commit-intent.ts'
import { BINDING } from '../../../kernel/records/binding.ts'
import { Trace } from '../../../kernel/records/trace.ts'

export interface StoredFile {
  /** Absolute. */
  file: string
  /** Throws if the file is damaged. A missing file is not. */
  verify(): unknown
  /** Set for a file that the project commits. `path` is relative to the worktree's root. */
  committed?: { path: string; shape: Shape<unknown> }
}

const CHECKS_FOLDER = '.concorde/checks'

const SETTINGS: Record<string, [Shape<unknown>, ErrorCode]> = {
  [RECEIPT]: [receiptShape, 'invalid_receipt'],
  [CONFIG]: [configShape, 'invalid_config'],
  [DEFAULT_REGISTRY]: [registryShape, 'invalid_registry'],
  [CHECK_TIMES]: [timesShape, 'invalid_config'],
  [SANDBOX_FILE]: [sandboxShape, 'invalid_config'],
  [WORKERS_FILE]: [workersShape, 'config_invalid'],
  '.concorde/preparation.json': [preparationShape, 'preparation_invalid'],
  '.concorde/tracing.json': [tracingShape, 'config_invalid'],
  '.concorde/protocol/manifest.json': [manifestShape, 'protocol_mismatch'],
}

/** By file name, in the folders of tasks and runs. */
const RECORDS: Record<string, (file: string) => unknown> = {
  'task.json': (file) => readRecord(file, taskShape),
  'opening.json': (file) => readRecord(file, taskShape),
  'trace.json': verifyTrace,
  'result.json': (file) => readRecord(file, resultShape),
  'accepted.json': (file) => readRecord(file, acceptancesShape),
  'checked.json': (file) => readRecord(file, checkedShape),
  [TASK_RUN_OPTIONS]: (file) => readRecord(file, runOptionsShape),
  'status.json': verifyObject,
  'readiness.json': verifyObject,
  'decisions.md': (file) =>
    decodeText(readStoredFile(file, 'record_unreadable') ?? Buffer.of(), file),
}

/**
 * The subfolders that hold records. Any other may hold a user's files, which can have the same names.
 * Every folder inside one of the first kind is a record's folder, whatever its name.
 */
const LISTS = ['runs', 'steps', 'sessions', 'merges', 'deliveries', 'workers', 'rounds', 'checks']
const SINGLES = ['workspace', 'workflow', 'run']

export function listStoredFiles(project: Project): StoredFile[] {
  const kinds: StateFolder[] = ['tasks', 'history', 'unbound', 'lobby']
  const [journal, intent] = [journalFile(project), intentFile(project)]
  const worktrees = [project.root, ...listOtherWorktrees(project)]
  return [
    folder(join(project.primary, '.concorde')),
    ...[CHECKS_FOLDER, '.concorde/protocol'].map((path) => folder(join(project.root, path))),
    folder(dirname(journal)),
    record(journal, journalShape, 'record_unreadable'),
    record(intent, intentShape, 'recovery_failed'),
    ...listSettings(project.root),
    ...kinds.flatMap((kind) => listRecordFolders(statePath(project, kind))),
    ...listRecordFolders(backupsPath(project)),
    ...worktrees.map((root) => record(join(root, BINDING), bindingShape, 'binding_invalid')),
    ...worktrees.flatMap(listRoundJournals),
    ...worktrees
      .filter((root) => root !== project.primary)
      .map((root) => folder(join(root, '.concorde'))),
    ...listKeptRecords(storePath(project)),
    ...listLocks(statePath(project, 'locks')),
    ...listPending(statePath(project, 'pending')),
    ...[
      join(project.primary, UPDATE_MARK),
      locationFile(project),
      primaryFile(project.gitFolder),
    ].map(regularFile),
  ]
}

/** Also the JSON files that the project has added, such as a baseline of `drift`. */
function listSettings(root: string): StoredFile[] {
  const present = ['.concorde', CHECKS_FOLDER]
    .flatMap((parent) => listEntries(join(root, parent)).map(({ name }) => `${parent}/${name}`))
    .filter((path) => isSettingsFile(path) && !basename(path).startsWith('.'))
    .filter((path) => ![BINDING, UPDATE_MARK].includes(path))
  return [...new Set([...Object.keys(SETTINGS), ...present])].map((path) => {
    const [shape, code]: [Shape<unknown>, ErrorCode] =
      SETTINGS[path] ??
      (dirname(path) === CHECKS_FOLDER
        ? [checksShape, 'invalid_check']
        : [isJson, 'invalid_config'])
    const verify = () => readSettingsFile(root, path, shape, code)
    return { file: join(root, path), verify, committed: { path, shape } }
  })
}

function listRecordFolders(parent: string): StoredFile[] {
  const inner = listEntries(parent).filter((entry) => entry.isDirectory() && entry.name[0] !== '.')
  return [folder(parent), ...inner.flatMap(({ name }) => listRecords(join(parent, name)))]
}

function listRecords(parent: string): StoredFile[] {
  const inner = listEntries(parent).flatMap(({ name }) => {
    const file = join(parent, name)
    if (LISTS.includes(name)) return listRecordFolders(file)
    if (SINGLES.includes(name)) return listRecords(file)
    return Object.hasOwn(RECORDS, name) ? { file, verify: () => RECORDS[name]?.(file) } : []
  })
  return [folder(parent), ...inner]
}

/** What a lock's file says does not matter, since its next holder overwrites that. */
function listLocks(parent: string): StoredFile[] {
  const inner = listEntries(parent).flatMap(({ name }) => {
    const file = join(parent, name)
    if (!name.endsWith('.lock')) return name.includes('.') ? [] : listLocks(file)
    return {
      file,
      verify: () => requireRegularFile(file, 'lock_unavailable') && requireAccess(file),
    }
  })
  return [folder(parent), ...inner]
}

function listPending(parent: string): StoredFile[] {
  const reports = listEntries(parent).filter(({ name }) => name.startsWith('report-'))
  const specs = join(parent, 'first-specs')
  return [
    folder(parent),
    { file: specs, verify: () => readStoredFile(specs, 'recovery_failed') },
    ...reports.map(({ name }) => record(join(parent, name), sourceShape, 'recovery_failed')),
  ]
}

function listRoundJournals(root: string): StoredFile[] {
  const parent = applyFolderOf(root)
  return [
    folder(parent),
    ...listJsonFiles(parent).map((file) => record(file, roundJournalShape, 'apply_failed')),
  ]
}

function listKeptRecords(parent: string): StoredFile[] {
  return [
    folder(parent),
    ...listJsonFiles(parent).map((file) => record(file, keptShape, 'record_unreadable')),
  ]
}

function listJsonFiles(parent: string): string[] {
  return listEntries(parent).flatMap(({ name }) =>
    name.endsWith('.json') ? join(parent, name) : [],
  )
}

/** Whether `file`, in a task's folder or in its copy, is there and undamaged. */
export function isSoundRecord(file: string): boolean {
  const verify = () => {
    RECORDS[basename(file)]?.(file)
    return existsSync(file)
  }
  return unlessDamaged(verify) ?? false
}

function verifyObject(file: string): void {
  const value = readRecord(file, isJson)
  if (value !== undefined && !isObject(value)) throw damagedFile(file, 'this is not a JSON object')
}

function verifyTrace(file: string): void {
  const trace = Trace.read(dirname(file))
  if (trace?.node.kind === 'workflow' && !workflowShape(trace.data)) {
    throw damagedFile(file, 'this is not a valid workflow record')
  }
  const { escalations = [] } = trace?.node.kind === 'task' ? trace.data : {}
  if (!Array.isArray(escalations) || !escalations.every((each) => escalationShape(each))) {
    throw damagedFile(file, 'its escalations are not valid')
  }
}

function record(file: string, shape: Shape<unknown>, code: ErrorCode): StoredFile {
  return { file, verify: () => readRecord(file, shape, code) }
}

function regularFile(file: string): StoredFile {
  return { file, verify: () => requireRegularFile(file, 'record_unreadable') }
}

function folder(file: string): StoredFile {
  const verify = () => {
    if (!statIfPresent(file)) return
    if (existsSync(file) && statSync(file).isDirectory()) return requireAccess(file, constants.X_OK)
    throw damagedFile(file, 'this should be a folder, but is not')
  }
  return { file, verify }
}

/** A read-only file system, as in a sandbox, is no fault of the file. */
function requireAccess(file: string, further = 0): void {
  try {
    accessSync(file, constants.R_OK | constants.W_OK | further)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EACCES') throw error
  }
}

/** The folder's own test reports why it cannot be listed. */
function listEntries(parent: string) {
  return unlessDamaged(() => listIfPresent(parent)) ?? []
}

function isJson(value: unknown): value is unknown {
  return value !== undefined
}
