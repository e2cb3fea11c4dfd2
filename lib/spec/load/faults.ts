import { codeFromData } from '../../base/errors/codes.ts'
import { type Location, Refusal } from '../../base/errors/refusal.ts'
import { count } from '../../base/text/text.ts'

/** Something wrong in the Specs that makes a boundary untrustworthy. */
export interface Fault {
  /** The validation rule that it breaks, without `CHK.`. */
  rule: string
  /** The Module whose declarations it affects. Without one, it affects every boundary. */
  module?: string
  /** The id of the node concerned, where that is not `module`. */
  subject?: string
  location: Location
  detail: string
  remedy: string
}

const MAX_CAUSES = 50

export class Faults {
  readonly all: Fault[] = []
  readonly #consequences: Fault[] = []

  get isEmpty(): boolean {
    return this.all.length + this.#consequences.length === 0
  }

  add(fault: Fault): void {
    this.all.push({ subject: fault.module, ...fault })
  }

  /**
   * Records a fault that may be just a consequence of another. It blocks a boundary, but is not
   * reported as a finding.
   */
  addConsequence(fault: Fault): void {
    this.#consequences.push(fault)
  }

  /** Returns what `read` returns. If it throws a refusal, that is recorded as a fault and loading continues. */
  attempt<Value>(rule: string, module: string | undefined, read: () => Value): Value | undefined {
    try {
      return read()
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      const { detail, remedy, location = {} } = error.fields
      this.add({ rule, module, location, detail, remedy })
      return undefined
    }
  }

  /** Refuses for the faults that touch `modules`, or for any fault when none are named. */
  refuse(modules?: ReadonlySet<string>): void {
    const relevant = [...this.all, ...this.#consequences].filter(
      ({ module }) => !modules || !module || modules.has(module),
    )
    const causes = relevant
      .slice(0, MAX_CAUSES)
      .map(
        ({ rule, location, detail, remedy }) =>
          new Refusal({ code: codeFromData(rule.replace(/[.-]/g, '_')), location, detail, remedy }),
      )
    const [first] = causes
    if (!first) return
    throw new Refusal({
      code: 'specs_unloadable',
      detail: `the Specs cannot be used, because they have ${count(relevant.length, 'fault')}`,
      explanation: 'a boundary drawn from these Specs could allow too much or too little',
      remedy: first.fields.remedy,
      location: first.fields.location,
      causes,
    })
  }
}
