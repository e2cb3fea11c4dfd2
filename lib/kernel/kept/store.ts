/**
 * The folder for work that exists nowhere else. It is in the Git folder, where `git clean` does not
 * reach. Each entry is a folder `ID`, with a record `ID.json` that says where it came from.
 */

import { rmSync } from 'node:fs'
import recordShape, { type KeptRecord } from '#schemas/kept-record'
import {
  listIfPresent,
  realPathIfPresent,
  replaceJson,
  statIfPresent,
} from '../../base/files/files.ts'
import { readStoredFile } from '../../base/files/stored.ts'
import { parseShaped } from '../../base/json/shape.ts'
import type { Project } from '../../base/project/project.ts'
import { findRefPrefix, gitStatePath } from '../../base/project/subfolder.ts'

/** Commits that were on no branch when a task ended are below this, under the task's history key. */
export function keptRefs(root: string): string {
  const prefix = findRefPrefix(root)
  return `refs/concorde/${prefix && `projects/${prefix}`}kept/`
}

export interface KeptEntry {
  id: string
  /** Where the files are. The entry itself is a link if they could not be moved into the store. */
  folder: string
  /** Absent if the record is missing or damaged. The files are still kept. */
  record?: KeptRecord
}

export function storePath(project: Project, id = ''): string {
  return gitStatePath(project, 'kept', id)
}

export function listEntries(project: Project): KeptEntry[] {
  return listIfPresent(storePath(project))
    .filter((entry) => !entry.isFile() && !entry.name.startsWith('.'))
    .flatMap(({ name: id }) => {
      const folder = realPathIfPresent(storePath(project, id))
      return folder ? { id, folder, record: readRecord(project, id) } : []
    })
}

/** `name`, or `name+2` and so on if that is taken. */
export function findFreeId(project: Project, name: string): string {
  let id = name
  for (let ordinal = 2; statIfPresent(storePath(project, id)); ordinal++) id = `${name}+${ordinal}`
  return id
}

export function writeRecord(project: Project, id: string, record: KeptRecord): void {
  replaceJson(storePath(project, `${id}.json`), record)
}

export function removeEntry(project: Project, id: string): void {
  const entry = storePath(project, id)
  for (const path of [realPathIfPresent(entry) ?? entry, entry, `${entry}.json`]) {
    rmSync(path, { recursive: true, force: true })
  }
}

function readRecord(project: Project, id: string): KeptRecord | undefined {
  const file = storePath(project, `${id}.json`)
  try {
    const bytes = readStoredFile(file, 'record_unreadable')
    return bytes && parseShaped(bytes, file, recordShape, 'record_unreadable').value
  } catch {
    return undefined
  }
}
