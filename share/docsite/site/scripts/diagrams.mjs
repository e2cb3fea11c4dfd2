import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { D2 } from '@terrastruct/d2'

const LOOK = { light: 0, dark: 200, pad: 12, scale: 0.85, last: 'style.fill: transparent' }
/** The dark theme's fill of a container is too pale for the labels on it. */
const CONTAINER = { from: '#585B70', to: '#292A38' }

/** D2 takes seconds to start, so it is started only for a diagram that is not in the cache. */
export class Diagrams {
  #cache
  /** @type {(D2 & { worker?: import('node:worker_threads').Worker }) | undefined} */
  #d2

  /** @param {string} cache */
  constructor(cache) {
    this.#cache = cache
  }

  /** @param {string} source */
  async draw(source) {
    const key = createHash('sha256').update(JSON.stringify([LOOK, CONTAINER, source]))
    const file = join(this.#cache, `${key.digest('hex')}.json`)
    mkdirSync(this.#cache, { recursive: true })
    if (!existsSync(file)) writeFileSync(file, JSON.stringify(await this.#render(source)))
    return JSON.parse(readFileSync(file, 'utf8'))
  }

  /** The package has no call for this, and its thread would keep the build from ending. */
  async close() {
    const worker = this.#d2?.worker
    this.#d2 = undefined
    await worker?.terminate()
  }

  /** @param {string} source */
  async #render(source) {
    this.#d2 ??= new D2()
    const { diagram, renderOptions } = await this.#d2.compile(`${source}\n${LOOK.last}\n`)
    const options = { ...renderOptions, pad: LOOK.pad, scale: LOOK.scale }
    const dark = await this.#d2.render(diagram, { ...options, themeID: LOOK.dark })
    return {
      light: await this.#d2.render(diagram, { ...options, themeID: LOOK.light }),
      dark: dark.replaceAll(CONTAINER.from, CONTAINER.to),
      labels: diagram.shapes.flatMap((shape) => ('label' in shape && shape.label) || []),
    }
  }
}
