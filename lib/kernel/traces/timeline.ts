import type { TraceTree } from '#schemas/trace-tree'
import { firstFrom, sum } from '../../base/collections.ts'
import { flattened } from './tree.ts'

/** The width of a pause, at most, as a share of all the work. */
const WIDEST_PAUSE = 0.03

/** A stretch of the time axis, in percent. */
export interface Span {
  left: number
  width: number
}

/** A task may be open for days and at work for minutes, so the pauses between its parts are cut short. */
export class Timeline {
  readonly pauses: (Span & { seconds: number })[] = []
  readonly #times: number[]
  readonly #places = [0]

  constructor(tree: TraceTree) {
    const intervals = flattened(tree).flatMap((node) => intervalOf(node) ?? [])
    this.#times = [...new Set(intervals.flatMap(({ from, to }) => [from, to]))].sort(
      (a, b) => a - b,
    )
    const parts = tree.children?.length ? tree.children : [tree]
    const work = parts.flatMap((node) => intervalOf(node) ?? [])
    const steps = this.#times.slice(1).map((to, index) => {
      const from = this.#times[index] ?? to
      return { length: to - from, isWork: work.some((each) => each.from <= from && to <= each.to) }
    })
    const total = (lengths: number[]) => sum(lengths) || 1
    const longest = WIDEST_PAUSE * total(steps.map(({ length, isWork }) => (isWork ? length : 0)))
    const drawn = steps.map(({ length, isWork }) => (isWork ? length : Math.min(length, longest)))
    const scale = 100 / total(drawn)
    for (const [index, { length }] of steps.entries()) {
      const [left, own] = [this.#places[index] ?? 0, drawn[index] ?? 0]
      this.#places.push(left + own * scale)
      if (own < length) this.pauses.push({ left, width: own * scale, seconds: length / 1000 })
    }
  }

  spanOf(node: TraceTree): Span | undefined {
    const interval = intervalOf(node)
    const place = (time: number) => this.#places[firstFrom(this.#times, time)] ?? 0
    const left = place(interval?.from ?? 0)
    return interval && { left, width: place(interval.to) - left }
  }
}

function intervalOf({ started_at, duration_seconds }: TraceTree) {
  const from = Date.parse(started_at ?? '')
  if (Number.isNaN(from)) return undefined
  return { from, to: from + Math.round((duration_seconds ?? 0) * 1000) }
}
