import {
  accessSync,
  closeSync,
  constants,
  copyFileSync,
  type Dirent,
  existsSync,
  fchmodSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  type PathLike,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { prettyJson } from '../json/json.ts'
import { forgetAnswers } from '../memory/answers.ts'

/** Runs write these all the time, and no answer about the project depends on them. */
const RUN_RECORD = /\/\.concorde\/(?:cache|lobby|tasks|unbound)\//

/** Replaces `file` in one step: a reader, or a crash, sees the old content or the new. */
export function replaceFile(file: string, content: string | Uint8Array, mode?: number): void {
  mkdirSync(dirname(file), { recursive: true })
  const draft = writeTemporaryFile(dirname(file), content, mode)
  try {
    renameSync(draft, file)
  } catch (error) {
    rmSync(draft)
    throw error
  }
  if (!RUN_RECORD.test(file)) forgetAnswers()
}

export function replaceJson(file: string, value: unknown): void {
  replaceFile(file, prettyJson(value))
}

/** Writes `content` durably under a fresh name in `folder`, ready to be renamed into place. */
export function writeTemporaryFile(
  folder: string,
  content: string | Uint8Array,
  mode?: number,
): string {
  const draft = join(folder, draftPrefix(process.pid) + Math.random().toString(36).slice(2))
  const descriptor = openSync(draft, 'wx')
  try {
    writeFileSync(descriptor, content)
    if (mode !== undefined) fchmodSync(descriptor, mode)
    fsyncSync(descriptor)
    return draft
  } catch (error) {
    rmSync(draft)
    throw error
  } finally {
    closeSync(descriptor)
  }
}

/** Without EXCL, Node truncates the new file. ext4 then writes it to disk as it is closed, which takes three times as long. */
export function copyToNewFile(source: PathLike, file: PathLike): void {
  copyFileSync(source, file, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE)
}

export function draftPrefix(pid: number): string {
  return `.concorde-draft-${pid}-`
}

/** It does not wait for a writer, so a named pipe in the file's place cannot hang a command. */
export function readIfPresent(file: string): Buffer | undefined {
  const descriptor = unlessMissing(() => openSync(file, constants.O_RDONLY | constants.O_NONBLOCK))
  if (descriptor === undefined) return undefined
  try {
    return readFileSync(descriptor)
  } catch (error) {
    // An error from reading a descriptor does not say which file it was.
    throw Object.assign(error as Error, {
      message: `${(error as Error).message} '${file}'`,
      path: file,
    })
  } finally {
    closeSync(descriptor)
  }
}

/** The entry itself, not what a link points to. */
export function statIfPresent(path: string): Stats | undefined {
  return unlessMissing(() => lstatSync(path, { throwIfNoEntry: false }))
}

export function listIfPresent(folder: string): Dirent[] {
  return unlessMissing(() => readdirSync(folder, { withFileTypes: true })) ?? []
}

/** Where `path` really is, or undefined when nothing that we may reach is there. */
export function realPathIfPresent(path: string): string | undefined {
  return existsSync(path) ? realpathSync.native(path) : undefined
}

/** The real path that `path` has, or would have once it is created. */
export function futureRealPath(path: string): string {
  return realPathIfPresent(path) ?? join(futureRealPath(dirname(path)), basename(path))
}

/** The absolute `path` without `..`, `.` or `//`. After a link, `..` leads where the kernel goes. */
export function normalizeThroughLinks(path: string): string {
  const [, detour, rest = ''] = /^(.*\/\.\.)(\/.*)?$/s.exec(path) ?? []
  return resolve(detour ? futureRealPath(detour) + rest : path)
}

/** Whether the absolute `path` is a symbolic link, or has one on its way. */
export function isLinked(path: string): boolean {
  return futureRealPath(path) !== path || statIfPresent(path)?.isSymbolicLink() === true
}

export function unlessMissing<Value>(read: () => Value): Value | undefined {
  try {
    return read()
  } catch (error) {
    if (isMissing(error)) return undefined
    throw error
  }
}

export function isMissing(error: unknown): boolean {
  const { code } = error as NodeJS.ErrnoException
  return code === 'ENOENT' || code === 'ENOTDIR'
}

/** Undefined for what we may not read, and for what has gone since it was listed. */
export function ifReadable<Value>(read: () => Value): Value | undefined {
  try {
    return read()
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException
    if (['EACCES', 'ENOENT', 'ENOTDIR'].includes(code)) return undefined
    throw error
  }
}

/** For what others control: it may be another user's, a loop of links, or gone by now. */
export function unlessUnreadable<Value>(read: () => Value): Value | undefined {
  try {
    return read()
  } catch {
    return undefined
  }
}

/** Whether `path` is a regular file, or a link to one. */
export function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile()
}

const ACCESS_MODES = { read: constants.R_OK, write: constants.W_OK, run: constants.X_OK }

export function mayAccess(path: string, use: keyof typeof ACCESS_MODES): boolean {
  try {
    accessSync(path, ACCESS_MODES[use])
    return true
  } catch {
    return false
  }
}
