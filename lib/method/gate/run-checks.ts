/** `--checks`: runs `prove` on what the change can affect. */
import type { GateFinding } from '#schemas/gate'
import type { Proof } from '#schemas/proof'
import { asRefusal } from '../../base/errors/refusal.ts'
import { isWithin } from '../../base/files/paths.ts'
import { CHECKS_FOLDER } from '../../base/project/checks-files.ts'
import { CONFIG } from '../../base/project/file-names.ts'
import { redact } from '../../base/secrets/known.ts'
import { count, listed } from '../../base/text/text.ts'
import { callCommand } from '../../cli/call.ts'
import { findingsOf } from '../../execution/checks/reports.ts'
import { planPathFixes } from '../../spec/fix/fix.ts'
import { openSpecs } from '../../spec/load/specs.ts'
import { listProblems } from '../proof/verdict.ts'
import type { Head, PullRequest } from './pull-request.ts'
import { gateFinding, toGateFinding } from './rules.ts'

/** Adds to `findings` what they do not have yet. */
export async function addCheckFailures(
  findings: GateFinding[],
  change: PullRequest,
  head: Head,
  shard: string | undefined,
  signal: AbortSignal,
): Promise<void> {
  const keyOf = ({ rule, approval }: GateFinding) => `${rule} ${approval}`
  const known = new Set(findings.filter(({ approval }) => approval).map(keyOf))
  const isNew = (finding: GateFinding) => !known.has(keyOf(finding))
  // Kept results that come with the checkout could have been written by the author.
  const fresh = (await head.specs.tree.tracked()).some((path) => isWithin(path, '.concorde/cache'))
  const prove = (shard?: string) =>
    callCommand({ root: change.root, signal }, 'prove', {
      ...{ base: change.base, affected: true, fresh, shard },
    })

  try {
    // A test in a new or moved file counts only once that file has its Module.
    const fixes =
      head.mends.length > 0 ? await planPathFixes(await openSpecs(change.root)) : undefined
    fixes?.edits.write()
    using _mended = { [Symbol.dispose]: () => fixes?.edits.undo() }
    let proof = await prove(shard)
    // A scenario may be proved by a check of another shard, so only all the checks can show a loss.
    const hasLoss = toFindings(proof).some((it) => it.rule === 'gate.proof-lost' && isNew(it))
    if (shard !== undefined && hasLoss && proof.checks.passed) proof = await prove()
    else if (shard !== undefined && hasLoss) proof = withoutLosses(proof)
    findings.push(...redact(toFindings(proof).filter(isNew)))
    change.notes.push(describeRun(proof))
  } catch (error) {
    const { code, message, fields } = asRefusal(error)
    if (signal.aborted || code === 'internal_error') throw error
    findings.push(
      gateFinding('gate.unjudged', {
        path: fields.location?.path ?? CONFIG,
        message: `the checks could not run: ${message} [${code}]`,
        fix: fields.remedy,
      }),
    )
  }
}

function toFindings(proof: Proof): GateFinding[] {
  const problems = listProblems(proof).map(({ id, error }) => {
    const words = { message: error.message, fix: error.fields.remedy }
    if (error.code === 'check_loosened') {
      const path = proof.loosened.find(({ check_id }) => check_id === id)?.path ?? CHECKS_FOLDER
      return gateFinding('gate.check-loosened', { path, ...words, approval: id })
    }
    const { path = CONFIG, line } = proof.scenarios.find((each) => each.id === id) ?? {}
    return error.code === 'scenario_failed'
      ? gateFinding('gate.scenario-failed', { path, line, ...words })
      : gateFinding('gate.proof-lost', { path, line, ...words, approval: id })
  })
  return [...findingsOf(proof.checks).map(toGateFinding), ...problems]
}

/** The shard fails anyway, so the other shards' checks are not worth running. */
function withoutLosses(proof: Proof): Proof {
  return { ...proof, scenarios: proof.scenarios.filter(({ status }) => status === 'failed') }
}

function describeRun({ checks: { checks }, scenarios }: Proof): string {
  if (checks.length === 0) return 'No check was due.'
  const proved = scenarios.filter(({ status }) => status === 'proved').length
  const ids = listed(checks.map(({ check_id }) => check_id))
  const how = checks.some((it) => it.confinement === 'copy') ? ' on a copy with no sandbox' : ''
  return `${count(checks.length, 'check')} ran${how} (${ids}), and proved ${count(proved, 'scenario')}.`
}
