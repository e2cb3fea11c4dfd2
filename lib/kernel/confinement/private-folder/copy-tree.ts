/** Copies installed packages and other read-only files, so that nothing in the copy leads back to the project. */
import * as fs from 'node:fs'
import { setImmediate } from 'node:timers/promises'
import { copyToNewFile, ifReadable } from '../../../base/files/files.ts'
import { MIB } from '../../../base/files/sizes.ts'

/** Installers write absolute paths into these: a script's first line, and Python's editable installs. */
const NAMES_PATHS = /\/\.?bin\/[^/]+$|\.(?:pth|egg-link)$|\/__editable__[^/]*\.py$|\/pyvenv\.cfg$/

/** Other checks are running, and their output and timers must not wait for the whole copy. */
const ENTRIES_BETWEEN_PAUSES = 200

export type Rewrite = (text: string) => string

export interface CopyOptions {
  /** For the targets of links, and for the files that name paths. */
  rewrite: Rewrite
  /** Whether those are all text files, and not only the ones that installers write. */
  hasPaths?: boolean
  stop: AbortSignal
}

/** Names are handled with one character for each byte, since they need not be UTF-8. */
export async function copyTree(from: string, to: string, options: CopyOptions): Promise<void> {
  const [source, target] = [fs.realpathSync(from), to].map((it) =>
    Buffer.from(it).toString('latin1'),
  )
  const pending = ['']
  for (const [index, path] of pending.entries()) {
    if (index % ENTRIES_BETWEEN_PAUSES === 0) await setImmediate()
    if (options.stop.aborted) return
    const [original, copy] = [bytesOf(source + path), bytesOf(target + path)]
    const stats = ifReadable(() => fs.lstatSync(original))
    if (stats?.isDirectory()) {
      fs.mkdirSync(copy)
      const names = ifReadable(() => fs.readdirSync(original, 'latin1')) ?? []
      for (const name of names) pending.push(`${path}/${name}`)
    } else if (stats?.isSymbolicLink()) {
      fs.symlinkSync(options.rewrite(fs.readlinkSync(original)), copy)
    } else if (stats?.isFile()) {
      ifReadable(() => {
        copyToNewFile(original, copy)
        if (options.hasPaths || NAMES_PATHS.test(target + path)) rewriteFile(copy, options.rewrite)
        // Python and build tools go by the times to tell what is up to date.
        fs.utimesSync(copy, stats.atimeMs / 1000, stats.mtimeMs / 1000)
      })
    }
  }
}

/** Does the same to a folder of links and scripts that is private already. */
export function rewriteTree(folder: string, rewrite: Rewrite): void {
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    const path = `${folder}/${entry.name}`
    if (entry.isDirectory()) rewriteTree(path, rewrite)
    else if (entry.isFile() && NAMES_PATHS.test(path)) rewriteFile(path, rewrite)
    else if (entry.isSymbolicLink()) {
      const target = fs.readlinkSync(path)
      if (rewrite(target) === target) continue
      fs.unlinkSync(path)
      fs.symlinkSync(rewrite(target), path)
    }
  }
}

function rewriteFile(file: fs.PathLike, rewrite: Rewrite): void {
  const { size, mode } = fs.statSync(file)
  const content = size < MIB ? fs.readFileSync(file) : undefined
  const text = content?.toString()
  if (!text || text.includes('\0') || text.includes('\ufffd') || rewrite(text) === text) return
  fs.unlinkSync(file)
  fs.writeFileSync(file, rewrite(text), { mode })
}

function bytesOf(path: string): Buffer {
  return Buffer.from(path, 'latin1')
}
