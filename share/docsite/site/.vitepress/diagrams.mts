import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Worker } from 'node:worker_threads'
import { D2 } from '@terrastruct/d2'
import type { Drawing } from './concorde.mjs'

const LOOK = { light: 0, dark: 200, pad: 12, scale: 0.85, last: 'style.fill: transparent' }

/** D2 takes seconds to start, so it is started only for a diagram that is not in the cache. */
export class Diagrams {
  readonly #cache: string
  #d2: D2 | undefined

  constructor(cache: string) {
    this.#cache = cache
    mkdirSync(cache, { recursive: true })
  }

  async draw(source: string): Promise<Drawing> {
    const key = createHash('sha256').update(JSON.stringify([LOOK, source]))
    const file = join(this.#cache, `${key.digest('hex')}.json`)
    if (!existsSync(file)) writeFileSync(file, JSON.stringify(await this.#render(source)))
    return JSON.parse(readFileSync(file, 'utf8'))
  }

  /** The package has no call for this, and its thread would keep the build from ending. */
  async close(): Promise<void> {
    await (this.#d2 as { worker?: Worker } | undefined)?.worker?.terminate()
  }

  async #render(source: string): Promise<Drawing> {
    this.#d2 ??= new D2()
    const { diagram, renderOptions } = await this.#d2.compile(`${source}\n${LOOK.last}\n`)
    const options = { ...renderOptions, pad: LOOK.pad, scale: LOOK.scale }
    return {
      light: await this.#d2.render(diagram, { ...options, themeID: LOOK.light }),
      dark: await this.#d2.render(diagram, { ...options, themeID: LOOK.dark }),
      labels: diagram.shapes.flatMap((shape) => ('label' in shape && shape.label) || []),
    }
  }
}
