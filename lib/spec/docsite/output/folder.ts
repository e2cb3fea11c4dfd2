import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { isFile } from '../../../base/files/files.ts'

/** The folder that a site is written to. It is never emptied, since a server may be reading from it. */
export class OutputFolder {
  readonly #folder: string
  readonly #written = new Set<string>()

  constructor(folder: string) {
    this.#folder = folder
  }

  write(name: string, content: string | Buffer): void {
    const file = join(this.#folder, name)
    mkdirSync(dirname(file), { recursive: true })
    // Where letter case is ignored, writing over the old file would keep the old spelling of its name.
    rmSync(file, { force: true, recursive: true })
    writeFileSync(file, content)
    this.#written.add(name)
  }

  /** Removes what an earlier build has left. */
  removeOthers(): void {
    for (const name of readdirSync(this.#folder, { recursive: true, encoding: 'utf8' })) {
      const file = join(this.#folder, name)
      if (!this.#written.has(name) && isFile(file)) rmSync(file)
    }
  }
}
