import { spawnSync } from 'node:child_process'
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Refusal } from '../errors/refusal.ts'
import { isDiskFull } from './disk-space.ts'

/** A socket's path holds 108 bytes, and programs make sockets a few folders below TMPDIR. */
const LONGEST_TMPDIR = 40

/** A private temporary folder that is removed when it is disposed of. */
export class Scratch implements Disposable {
  readonly path: string

  constructor() {
    try {
      const preferred = realpathSync(tmpdir())
      const isShort = Buffer.byteLength(preferred) <= LONGEST_TMPDIR
      this.path = mkdtempSync(join(isShort ? preferred : realpathSync('/tmp'), 'concorde-'))
    } catch (error) {
      if (isDiskFull(error)) throw error
      throw new Refusal({
        code: 'system_error',
        reason: 'environment',
        detail: `no temporary folder could be made: ${(error as Error).message}`,
        remedy: `Set TMPDIR to a folder that you may write, with a path of at most ${LONGEST_TMPDIR} bytes.`,
      })
    }
  }

  /** A new folder in it, whose name starts with `name`. */
  folder(name: string): string {
    return mkdtempSync(join(this.path, `${name}-`))
  }

  /** Writes a file in it, and gives its path. */
  file(name: string, content: string): string {
    const file = join(this.path, name)
    writeFileSync(file, content)
    return file
  }

  [Symbol.dispose](): void {
    try {
      rmSync(this.path, { recursive: true, force: true })
    } catch {
      // Tools such as Go's leave read-only folders, and Node cannot name a file that is not UTF-8.
      spawnSync('chmod', ['-R', 'u+rwx', '--', this.path])
      spawnSync('rm', ['-rf', '--', this.path])
    }
  }
}
