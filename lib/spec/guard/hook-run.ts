import { resolve } from 'node:path'
import { futureRealPath } from '../../base/files/files.ts'
import type { Project } from '../../base/project/project.ts'
import type { HookCall } from './agents/call.ts'
import { Checkout } from './boundary/checkout.ts'
import { findWorktreeOf } from './boundary/locate.ts'
import type { Session } from './session/session.ts'

/** One call of a hook: what it looks at, and the answer as it grows. */
export class HookRun {
  readonly call: HookCall
  readonly session: Session
  /** The worktree in which the session began. */
  readonly home: Checkout
  /** The user reads what the agent is sent back with. */
  showsRefusals = false
  refusal: string | undefined
  /** For the agent. */
  readonly context: string[] = []
  /** For the user. */
  readonly notices: string[] = []
  readonly #checkouts = new Map<string, Checkout>()

  constructor(call: HookCall, session: Session, home: Project) {
    this.call = call
    this.session = session
    this.home = new Checkout(home)
    this.#checkouts.set(home.root, this.home)
  }

  checkoutOf(project: Project): Checkout {
    const checkout = this.#checkouts.get(project.root) ?? new Checkout(project, this.home)
    this.#checkouts.set(project.root, checkout)
    return checkout
  }

  /** The worktree in which the agent is now, or `home` if it has left the repository. */
  get current(): Checkout {
    const project = findWorktreeOf(this.home.project, futureRealPath(resolve(this.call.cwd)))
    return project ? this.checkoutOf(project) : this.home
  }

  /** Those that this call has looked at so far. */
  get checkouts(): Checkout[] {
    return [...this.#checkouts.values()]
  }
}
