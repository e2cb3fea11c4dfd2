/** `concorde doctor --repair`. It deletes nothing: the damaged file moves into the Git folder. */
import { mkdirSync, mkdtempSync, renameSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import type { Repair } from '#schemas/doctor'
import { Refusal } from '../../../base/errors/refusal.ts'
import { futureRealPath, replaceFile } from '../../../base/files/files.ts'
import { unlessDamaged } from '../../../base/files/stored.ts'
import { readBlobs } from '../../../base/git/objects.ts'
import { parseShaped } from '../../../base/json/shape.ts'
import { RECEIPT } from '../../../base/parts.ts'
import type { Project } from '../../../base/project/project.ts'
import { findFault } from './check.ts'
import { planRebuild, type Replacement } from './rebuild.ts'
import { listStoredFiles, type StoredFile } from './stored-files.ts'

/** `path` is absolute, or relative to the worktree's root. */
export async function repairFile(project: Project, path: string): Promise<Repair> {
  const given = resolve(project.root, path)
  const file = join(futureRealPath(dirname(given)), basename(given))
  const stored = listStoredFiles(project).find((each) => [given, file].includes(each.file))
  const fault = stored && findFault(stored)
  if (!stored || !fault) {
    throw new Refusal({
      code: 'invalid_input',
      detail: `${given} is not a damaged file of this project`,
      remedy: 'List the damaged files with: concorde doctor --format text',
    })
  }
  // A file that we may not read could be perfectly sound.
  if (fault.code === 'system_error') throw fault
  const {
    outcome,
    write,
    aside = stored.file,
  } = stored.committed
    ? await planRestore(project, stored.committed, fault)
    : planRebuild(project, stored.file)
  const kept = moveAside(project, aside)
  write?.()
  return { path: stored.file, kept, outcome }
}

async function planRestore(
  { root }: Project,
  { path, shape }: Required<StoredFile>['committed'],
  fault: Refusal,
): Promise<Replacement> {
  const [bytes] = await readBlobs(root, [`HEAD:${path}`])
  if (bytes && unlessDamaged(() => parseShaped(bytes, path, shape, fault.code))) {
    const write = () => replaceFile(join(root, path), bytes)
    return { outcome: 'The committed version is restored.', write }
  }
  if (path === RECEIPT) return { outcome: 'Write a new one with: concorde install' }
  // Without the file, its checks or limits would silently stop applying.
  throw new Refusal({
    code: fault.code,
    detail: `the last commit has no valid ${path} to restore`,
    remedy: `Correct the file by hand. List its earlier versions with: git log -p -- ${path}`,
    causes: [fault],
  })
}

function moveAside({ gitFolder }: Project, path: string): string {
  const parent = join(gitFolder, 'concorde-damaged')
  mkdirSync(parent, { recursive: true })
  const day = new Date().toISOString().slice(0, 10)
  const kept = join(mkdtempSync(join(parent, `${day}-`)), basename(path))
  renameSync(path, kept)
  return kept
}
