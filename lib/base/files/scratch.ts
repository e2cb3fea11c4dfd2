import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Refusal } from '../errors/refusal.ts'
import { shareInProcess } from '../memory/shared.ts'
import { isDiskFull } from './disk-space.ts'

const IN_USE = shareInProcess('scratch-folders', () => new Set<string>())

/** A private temporary folder that is removed when it is disposed of. */
export class Scratch implements Disposable {
  readonly path: string

  /** Whether `path` lies in one of this process's own, and so is nobody else's. */
  static holds(path: string): boolean {
    return [...IN_USE].some((folder) => path.startsWith(`${folder}/`))
  }

  constructor() {
    try {
      this.path = mkdtempSync(join(realpathSync(tmpdir()), 'concorde-'))
      IN_USE.add(this.path)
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
    IN_USE.delete(this.path)
    this.remove()
  }

  protected remove(): void {
    rmSync(this.path, { recursive: true, force: true })
  }
}
