import pLimit, { type LimitFunction } from 'p-limit'
import type { Usage } from '#schemas/trace'
import { sum } from '../../base/collections.ts'
import { Refusal } from '../../base/errors/refusal.ts'
import { AGENTS, type AgentName } from '../../base/programs/agents.ts'

/** The least amount that is passed to a worker, in USD. */
const SMALLEST = 0.0001

/** With less than this each, workers take turns, so that some finish and not all stop halfway. */
const SMALLEST_SHARE = 1

const MAX_PARALLEL_WORKERS = 8

/** `--budget`: the most that all the workers of one run may spend together. */
export class Budget {
  readonly total: number | undefined
  /** Runs the jobs of workers side by side. Those that are running share what is left. */
  readonly sideBySide: LimitFunction = pLimit(MAX_PARALLEL_WORKERS)
  #spent = 0
  /** The share of each round that is running. An agent tells its cost only when it ends. */
  readonly #shares = new Map<Promise<unknown>, number>()

  constructor(total: number | undefined) {
    this.total = total
  }

  get isSpent(): boolean {
    return this.total !== undefined && this.total - this.#spent < SMALLEST
  }

  /** Calls `runRound` with its share in USD. It waits while other rounds hold what is left. */
  async spendOn<Round extends { usage: Usage; model: { backend: string } }>(
    runRound: (share: number | undefined) => Promise<Round>,
  ): Promise<Round> {
    const { total } = this
    if (total === undefined) return runRound(undefined)
    const findFree = () => total - this.#spent - sum([...this.#shares.values()])
    while (this.#shares.size > 0 && findFree() < SMALLEST_SHARE)
      await Promise.race(this.#shares.keys())
    if (this.isSpent) throw this.toRefusal()

    const free = findFree()
    const waiting = Math.max(1, this.sideBySide.activeCount - this.#shares.size)
    const share = Math.min(free, Math.max(free / waiting, SMALLEST_SHARE))
    const result = runRound(Number(share.toFixed(4))).then((round) => {
      // An agent that owes its cost may have spent all that it could. Others cannot be held to a budget.
      const owesCost = round.usage.turns && AGENTS[round.model.backend as AgentName]?.reportsCost
      this.#spent += round.usage.cost_usd ?? (owesCost ? share : 0)
      return round
    })
    const ended: Promise<unknown> = result.catch(() => {}).then(() => this.#shares.delete(ended))
    this.#shares.set(ended, share)
    await ended
    return result
  }

  toRefusal(): Refusal {
    return new Refusal({
      code: 'budget_spent',
      reason: 'exhausted',
      detail: `the run has used its budget of ${this.total} USD`,
      remedy: 'To spend more, give the next run a new --budget.',
    })
  }
}
