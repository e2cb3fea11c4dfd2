/** The kinds of problem that block delivery. */

import type { Acceptance } from '#schemas/acceptances'
import type { CheckRun } from '#schemas/check-report'
import type { Finding } from '#schemas/envelope'
import type { Proof } from '#schemas/proof'
import type { Readiness, ReadinessFinding } from '#schemas/readiness'
import { type Link, Refusal } from '../../base/errors/refusal.ts'
import { looksSecret } from '../../base/secrets/secret-paths.ts'
import { describeTestChange } from '../proof/text.ts'
import type { ProofProblem } from '../proof/verdict.ts'
import { toSpecRefusal } from '../steps/validate-specs.ts'

const WITHOUT_MODULE = {
  detail: 'the task changed this file, but no Module binds it',
  remedy:
    'If it is a Spec document, add it to "owns" in its Module. Otherwise move it, delete it, or give it a Module with: concorde module bind ID PATH',
}
const NEW_SECRET = {
  detail: 'the task would commit this new file, which is named like a file of secrets',
  remedy: 'Have Git ignore it, or delete it. To commit it, run: concorde module bind ID PATH',
}

/** A finding, with the error that says how to fix it. One with an `id` can be accepted. */
export interface Blocker extends ReadinessFinding {
  cause: Link | Refusal
  /** What an acceptance of it covers, such as paths. It blocks again when it is about anything more. */
  about?: string[]
}

export interface Assessment {
  readiness: Readiness
  blockers: Blocker[]
  /** The acceptances that `--accept` asks for, and that are not recorded yet. */
  added: Acceptance[]
  /** What the summary should say of the proof. */
  notes: string[]
}

export function specBlocker(finding: Finding, kind: 'load' | 'structural'): Blocker {
  const { source: path, line } = finding
  const cause = toSpecRefusal(finding, kind === 'load' ? 'specs_unloadable' : 'structural_error')
  return { kind, ref: line ? `${path}:${line}` : path, detail: cause.message, cause }
}

export function unboundPathBlocker(path: string): Blocker {
  const { detail, remedy } = looksSecret(path) ? NEW_SECRET : WITHOUT_MODULE
  const cause = new Refusal({ code: 'unbound_path', detail, remedy, location: { path } })
  return { kind: 'unbound', ref: path, detail, cause }
}

export function toBlocker(kind: Blocker['kind'], cause: Refusal): Blocker {
  return { kind, ref: cause.code, detail: cause.message, cause }
}

export function failedCheckBlockers({ checks, error }: CheckRun): Blocker[] {
  return (error?.causes ?? []).map((cause) => {
    const check = checks.find(({ check_id }) => check_id === cause.actor)
    const detail =
      check?.status === 'timeout' ? 'it timed out' : `it exited with status ${check?.exit_code}`
    const age = check?.base?.same_failure ? ', as it already does on the base commit' : ''
    return { kind: 'check', ref: cause.actor, detail: detail + age, cause }
  })
}

export function proofBlocker({ id, about, error }: ProofProblem): Blocker {
  return { kind: 'proof', ref: id, id, about, detail: error.message, cause: error }
}

/** What a reviewer should know of the tests, though it blocks nothing. */
export function proofWarnings(proof: Proof | undefined): ReadinessFinding[] {
  const alreadyHeld = proof?.scenarios.filter((each) => each.fails_without_change === false) ?? []
  return [
    ...alreadyHeld.map(({ id }) => ({
      ref: id,
      detail: `the tests of ${id} pass without the change too`,
    })),
    ...(proof?.tests ?? []).map((test) => ({
      ref: test.path ?? test.name,
      detail: `the test ${describeTestChange(test)}`,
    })),
  ].map((finding) => ({ kind: 'proof', ...finding }))
}

export function invalidCheckBlocker(cause: Link): Blocker {
  return { kind: 'check', ref: cause.code, detail: cause.detail, cause }
}

export function withoutCause({ kind, ref, detail, id }: Blocker): ReadinessFinding {
  return { kind, ref, detail, ...(id && { id }) }
}
