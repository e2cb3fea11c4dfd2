import type { Evidence, Link, Reason } from '#schemas/link'
import { codeFromData, type ErrorCode } from './codes.ts'
import { debug } from './debug.ts'
import { systemRemedy } from './system-remedy.ts'

export type { Evidence, Link, Reason }

/** Who reports a link of an error chain. */
export type Reporter = Pick<Link, 'level' | 'actor'>

export interface Location {
  path?: string
  line?: number
  column?: number
  field?: string
  subject?: string
}

export interface RefusalFields {
  code: ErrorCode
  /** What went wrong: what was expected and what came. */
  detail: string
  /** What to type or change next. */
  remedy: string
  reason?: Reason
  explanation?: string
  location?: Location
  evidence?: Evidence[]
  attempts?: string[]
  options?: string[]
  causes?: (Link | Refusal)[]
}

export const EXPLANATIONS: Record<Reason, string> = {
  input: 'only the caller can correct what was given',
  environment: 'the cause lies in this machine, outside what Concorde may change',
  permission: 'continuing would need more than the grant allows',
  decision: 'whoever started this work has to decide how to continue',
  scope: 'the cause lies outside this job',
  capability: 'this step has no way to fix it',
  exhausted: 'the limit set for this work is used up',
}

/** The one error that Concorde throws on purpose. The command that catches it chooses its shape. */
export class Refusal extends Error {
  readonly fields: RefusalFields

  constructor(fields: RefusalFields) {
    super(fields.detail)
    this.fields = fields
  }

  get code(): ErrorCode {
    return this.fields.code
  }

  get explanation(): string {
    return this.fields.explanation ?? EXPLANATIONS[this.fields.reason ?? 'input']
  }

  /** The detail, led by the place that it concerns in the form that editors jump to. */
  get locatedDetail(): string {
    const { path, line, column } = this.fields.location ?? {}
    if (path === undefined) return this.message
    if (line === undefined && this.message.startsWith(`${path} `)) return this.message
    return `${[path, line, column].filter((part) => part !== undefined).join(':')}: ${this.message}`
  }

  toLink(reporter: Reporter): Link {
    const {
      reason = 'input',
      evidence = [],
      attempts = [],
      options = [],
      causes = [],
    } = this.fields
    const component: Reporter = { level: 'component', actor: reporter.actor }
    return {
      ...reporter,
      code: this.code,
      detail: this.locatedDetail,
      evidence,
      attempts,
      unhandled: { reason, explanation: this.explanation },
      options,
      recommendation: this.fields.remedy,
      causes: causes.map((cause) => (cause instanceof Refusal ? cause.toLink(component) : cause)),
    }
  }
}

/** Gives anything thrown the shape of a refusal, so that no stack trace reaches a user. */
export function asRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error
  const detail = error instanceof Error ? error.message : String(error)
  if (error instanceof Error && 'syscall' in error) {
    if (DISK_FULL_MESSAGE.test(detail)) return diskFull(detail)
    const remedy = systemRemedy(error as NodeJS.ErrnoException)
    return new Refusal({ code: 'system_error', reason: 'environment', detail, remedy })
  }
  if (error instanceof Error) debug(error.stack ?? detail)
  const remedy =
    'This is a bug in Concorde. Run the command again with CONCORDE_DEBUG=1, and report the output.'
  return new Refusal({ code: 'internal_error', reason: 'capability', detail, remedy })
}

/** How Node, Git and the shell's tools say that a disk or a quota is full. */
export const DISK_FULL_MESSAGE = /ENOSPC|EDQUOT|No space left on device|Disk quota exceeded/

export function diskFull(detail: string): Refusal {
  const remedy = 'Make room on the disk, then run the command again.'
  return new Refusal({ code: 'disk_full', reason: 'environment', detail, remedy })
}

/** A refusal for a wrong command line. It is the one kind that exits with the usage status. */
export function usageError(detail: string, remedy: string): Refusal {
  return new Refusal({ code: 'invalid_command', detail, remedy })
}

export function evidence(kind: string, ref: string, detail = ''): Evidence {
  return { kind, ref, detail }
}

/** Wraps an error that this level cannot handle, and keeps its reason and remedy. */
export function passedOn(
  cause: Link | Refusal,
  detail: string,
  code = codeFromData(cause.code),
): Refusal {
  const { reason, remedy } =
    cause instanceof Refusal
      ? cause.fields
      : { reason: cause.unhandled.reason, remedy: cause.recommendation }
  return new Refusal({ code, reason, detail, remedy, causes: [cause] })
}
