/** What the guard remembers of one session. Each session has its own folder in the Git folder. */
import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import sessionShape, { type GuardSession, type WorktreeRecord } from '#schemas/guard-session'
import { asRefusal, type Refusal } from '../../../base/errors/refusal.ts'
import { listIfPresent, unlessUnreadable } from '../../../base/files/files.ts'
import { readRecord, unlessDamaged } from '../../../base/files/stored.ts'
import { lockExisting } from '../../../base/locks/lock-existing.ts'
import { guardSessionsFolder } from '../../../base/project/git-folders.ts'
import type { Project } from '../../../base/project/project.ts'
import { sessionFolder } from './files.ts'

const RECORD = 'session.json'
const KEPT_MS = 7 * 24 * 60 * 60 * 1000

/** After this wait a hook goes on without the lock, since the agent must not hang. */
const WAIT_SECONDS = 10

export interface Session {
  folder: string
  state: GuardSession
}

/**
 * An agent may run several tools at once, so their hooks take turns. A damaged record starts afresh.
 * One that cannot be written is a `fault`, but `use` still runs, so that edits are refused on a full disk too.
 */
export async function withSession<Value>(
  project: Project,
  id: string,
  use: (session: Session) => Promise<Value>,
): Promise<{ value: Value; fault?: Refusal }> {
  const folder = sessionFolder(project, id)
  let fault: Refusal | undefined
  const noteFault = (error: unknown) => {
    fault ??= asRefusal(error)
    return undefined
  }
  using _ = await lockFolder(folder).catch(noteFault)
  const fresh = { shells: [], told: [], was_sent_back: false, unshown: [], worktrees: {} }
  const state = readState(folder) ?? fresh
  const value = await use({ folder, state })
  await writeState(folder, state).catch(noteFault)
  return { value, fault }
}

export function recordOf({ state }: Session, root: string): WorktreeRecord {
  state.worktrees[root] ??= withoutPrototypes({ edited: {}, outside: {}, imports: {}, tests: {} })
  return state.worktrees[root]
}

/** What the edit tools of the other sessions have written in a worktree: each file's path with its stamp. */
export function listOthersEdits(project: Project, { folder }: Session): [string, string][] {
  return listSessionFolders(project)
    .filter((other) => basename(other) !== basename(folder))
    .flatMap((other) => Object.entries(readState(other)?.worktrees[project.root]?.edited ?? {}))
}

export function removeOldSessions(project: Project, { folder: own }: Session): void {
  for (const folder of listSessionFolders(project)) {
    const usedAt = unlessUnreadable(() => statSync(folder).mtimeMs) ?? 0
    if (folder !== own && usedAt < Date.now() - KEPT_MS) {
      rmSync(folder, { recursive: true, force: true })
    }
  }
}

async function lockFolder(folder: string) {
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  return lockExisting(folder, { waitSeconds: WAIT_SECONDS })
}

/** Replacing the file would wait for the disk, at every edit, for a record that may be lost. */
async function writeState(folder: string, state: GuardSession): Promise<void> {
  rmSync(join(folder, RECORD), { force: true, recursive: true })
  writeFileSync(join(folder, RECORD), JSON.stringify(state))
}

function listSessionFolders(project: Project): string[] {
  const parent = guardSessionsFolder(project)
  return listIfPresent(parent).map(({ name }) => join(parent, name))
}

function readState(folder: string): GuardSession | undefined {
  const state = unlessDamaged(() => readRecord(join(folder, RECORD), sessionShape))
  // A file may be named `constructor`.
  for (const record of Object.values(state?.worktrees ?? {})) withoutPrototypes(record)
  return state
}

function withoutPrototypes(record: WorktreeRecord): WorktreeRecord {
  const { edited, outside, imports, tests, snapshot } = record
  for (const map of [edited, outside, imports, tests, snapshot?.dirty ?? {}]) {
    Object.setPrototypeOf(map, null)
  }
  return record
}
