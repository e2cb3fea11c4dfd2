/**
 * The files of the index, in `.concorde/cache/index/`. Each starts with a signature of its content, made
 * with a key from the Git folder and with the identity of this build. So a file that is damaged, planted
 * by a commit or written by another Concorde is simply not there.
 */
import { createCipheriv, randomBytes } from 'node:crypto'
import {
  closeSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writevSync,
} from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { deserialize, serialize } from 'node:v8'
import { listIfPresent, replaceFile, unlessUnreadable } from '../files/files.ts'
import { shareInProcess } from '../memory/shared.ts'
import { findOwnGitFolder } from '../project/git-folders.ts'
import type { Project } from '../project/project.ts'
import { ignoreCacheErrors, stateFolder, statePath } from '../project/state-folders.ts'

/** The build defines it as a digest of the sources. The docsite's copy of the Spec reader has none. */
declare const BUILD_ID: string | undefined

const KEY_BYTES = 32
const NONCE_BYTES = 12
const HEADER_BYTES = NONCE_BYTES + 16
const LARGEST_FILE = 2 ** 30
const PRIMARY = 'primary'

/** A run asks many questions, and a server runs for hours, so a process reads each file only once. */
const recentValues = shareInProcess(
  'index',
  () => new Map<string, { root: string; value: unknown }>(),
)

const readOnly = shareInProcess('index-read-only', () => ({ callers: 0 }))

/**
 * What `writeCache` last stored under `name` for this worktree, or else for the primary checkout. It may
 * be out of date, so store with it what the value depends on, and compare that before you use it.
 * Other callers in this process get the same object.
 */
export function readCache<Value>(project: Project, name: string): Value | undefined {
  if (!isIndexOn()) return undefined
  const recent = recentValues.get(name)
  if (recent?.root === project.root) return recent.value as Value
  const key = readKey(project)
  if (!key) return undefined
  for (const folder of new Set([folderName(project), PRIMARY])) {
    const bytes = readRegularFile(join(indexFolder(project), folder, name))
    if (!bytes || bytes.length < HEADER_BYTES) continue
    const body = bytes.subarray(HEADER_BYTES)
    const header = sign(key, name, body, bytes.subarray(0, NONCE_BYTES))
    if (!header.equals(bytes.subarray(0, HEADER_BYTES))) continue
    const value = deserialize(body)
    recentValues.set(name, { root: project.root, value })
    return value
  }
  return undefined
}

/** Takes what `structuredClone` takes. Where the index cannot be written, it does nothing. */
export function writeCache(project: Project, name: string, value: unknown): void {
  if (!isIndexOn()) return
  recentValues.set(name, { root: project.root, value })
  if (readOnly.callers > 0) return
  ignoreCacheErrors(() => {
    const folder = prepareFolder(project)
    if (!folder) return
    const body = serialize(value)
    const signature = sign(
      readKey(project) ?? createKey(project),
      name,
      body,
      randomBytes(NONCE_BYTES),
    )
    // No fsync is needed, since a file that a crash leaves half written fails its signature.
    const draft = join(folder, `.${name}-${randomBytes(6).toString('hex')}`)
    const descriptor = openSync(draft, 'wx')
    try {
      writevSync(descriptor, [signature, body])
      // Renaming over a file makes ext4 write the new one to disk first.
      rmSync(join(folder, name), { force: true, recursive: true })
      renameSync(draft, join(folder, name))
    } finally {
      closeSync(descriptor)
      rmSync(draft, { force: true })
    }
  })
}

/** For a command that promises to write nothing in the checkout. */
export function keepIndexReadOnly(): Disposable {
  readOnly.callers++
  return { [Symbol.dispose]: () => void readOnly.callers-- }
}

function indexFolder(project: Project): string {
  return join(statePath(project, 'cache'), 'index')
}

export function isIndexOn(): boolean {
  return typeof BUILD_ID === 'string' && process.env.CONCORDE_INDEX !== '0'
}

/** GMAC, since it is several times faster than a hash. It needs a new nonce for each file. */
function sign(key: Buffer, name: string, body: Buffer, nonce: Buffer): Buffer {
  // Node's release decides how a value is serialized, and what Unicode's letters are.
  const label = Buffer.from(`${BUILD_ID}\0${process.version}\0${name}\0`)
  const cipher = createCipheriv('aes-256-gcm', key, nonce).setAAD(label).setAAD(body)
  cipher.final()
  return Buffer.concat([nonce, cipher.getAuthTag()])
}

function keyFile({ gitFolder }: Project): string {
  return join(gitFolder, 'concorde', 'index-key')
}

function readKey(project: Project): Buffer | undefined {
  const key = readRegularFile(keyFile(project))
  return key?.length === KEY_BYTES ? key : undefined
}

function createKey(project: Project): Buffer {
  const key = randomBytes(KEY_BYTES)
  replaceFile(keyFile(project), key)
  return key
}

function folderName({ root, primary }: Project): string {
  return root === primary ? PRIMARY : `worktree-${basename(findOwnGitFolder(root))}`
}

/** Undefined without `.concorde/`, or if a link is on the way, since a commit could make that lead anywhere. */
function prepareFolder(project: Project): string | undefined {
  const folder = join(indexFolder(project), folderName(project))
  const cache = statePath(project, 'cache')
  const kinds = [dirname(cache), cache, dirname(folder), folder].map((each) =>
    lstatSync(each, { throwIfNoEntry: false })?.isDirectory(),
  )
  if (!kinds[0] || kinds.includes(false)) return undefined
  stateFolder(project, 'cache')
  if (mkdirSync(folder, { recursive: true })) removeFoldersOfGoneWorktrees(project)
  return folder
}

function removeFoldersOfGoneWorktrees(project: Project): void {
  const worktrees = listIfPresent(join(project.gitFolder, 'worktrees'))
  const kept = [PRIMARY, folderName(project), ...worktrees.map(({ name }) => `worktree-${name}`)]
  for (const { name } of listIfPresent(indexFolder(project))) {
    if (kept.includes(name)) continue
    rmSync(join(indexFolder(project), name), { recursive: true, force: true })
  }
}

function readRegularFile(file: string): Buffer | undefined {
  return unlessUnreadable(() => {
    const stats = lstatSync(file, { throwIfNoEntry: false })
    return stats?.isFile() && stats.size <= LARGEST_FILE ? readFileSync(file) : undefined
  })
}
