import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Refusal } from '../errors/refusal.ts'
import { isDiskFull } from './disk-space.ts'

/** A private temporary folder that is removed when it is disposed of. */
export class Scratch implements Disposable {
  readonly path: string

  constructor() {
    try {
      this.path = mkdtempSync(join(realpathSync(tmpdir()), 'concorde-'))
    } catch (error) {
      if (isDiskFull(error)) throw error
      throw new Refusal({
        code: 'system_error',
        reason: 'environment',
        detail: `no temporary folder could be made: ${(error as Error).message}`,
        remedy: 'Set TMPDIR to a folder that you may write.',
      })
    }
  }

  /** A new folder in it, whose name starts with `name`. */
  folder(name: string): string {
    return mkdtempSync(join(this.path, `${name}-`))
  }

  /** Writes a file in it, and gives its path. */
  file(name: string, content: string | Uint8Array): string {
    const file = join(this.path, name)
    writeFileSync(file, content)
    return file
  }

  [Symbol.dispose](): void {
    rmSync(this.path, { recursive: true, force: true })
  }
}
