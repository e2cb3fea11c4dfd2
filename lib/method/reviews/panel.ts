import type { LimitFunction } from 'p-limit'
import type { ModulePanel } from '#schemas/spec-panel-output'
import type { SpecFinding } from '#schemas/spec-review-claim'
import { asRefusal, Refusal } from '../../base/errors/refusal.ts'
import { Blocked } from '../../execution/runs/ending.ts'
import type { Run } from '../../execution/runs/run.ts'
import { grantFor } from '../grant-step.ts'
import { Docket, type Report } from './docket.ts'
import { hireChair, merge } from './panel-chair.ts'
import { seatsOf, sit } from './panel-seats.ts'
import { settle } from './settle.ts'
import type { Reviewed } from './verdict.ts'

export interface PanelSize {
  reviewers: number
  architects: number
}

/** A fault of any other dimension leaves the Spec true, and only harder to use. */
const GAPS: Partial<Record<SpecFinding['dimension'], Report['subtype']>> = {
  obligations: 'missing-contract',
  context: 'missing-contract',
  interfaces: 'missing-contract',
  dependencies: 'missing-contract',
  'failure-containment': 'missing-contract',
  terminology: 'spec-conflict',
  consistency: 'spec-conflict',
}

/** The panel of one Module, with its grants drawn. It has launched nobody yet. */
export async function convene(run: Run, module: string, { reviewers, architects }: PanelSize) {
  const modules = [module]
  const own = await grantFor(run, 'review-spec', { modules })
  const whole = architects > 0 ? await grantFor(run, 'review-architecture', { modules }) : undefined
  const seats = [
    ...seatsOf('reviewer', reviewers, own),
    ...seatsOf('architect', architects, whole ?? own),
  ]
  const identities = {
    context_identity: own.context_identity,
    architecture_identity: whole?.context_identity ?? null,
  }
  return { module, identities, seats, chair: await hireChair(run, whole ?? own) }
}

export async function deliberate(
  run: Run,
  { module, identities, seats, chair }: Awaited<ReturnType<typeof convene>>,
  inTurn: LimitFunction,
): Promise<Reviewed<ModulePanel>> {
  const nothing = { reviews: [], findings: [], rejected: [], earlier_issues: null }
  const output: ModulePanel = { module, outcome: 'incomplete', ...identities, ...nothing }
  const failures: Refusal[] = []
  try {
    const docket = await Docket.of(run, module)
    const sittings = await inTurn.map(seats, (seat) => sit(run, module, seat, docket))
    output.reviews = sittings.map(({ review }) => review)
    const absences = sittings.flatMap(({ failure }) => failure ?? [])
    if (absences.length > 0) failures.push(panelShort(module, absences, seats.length))

    // The reviews that were finished are paid for, so they are merged and filed all the same.
    const { rejected, ...report } = await inTurn(() => merge(run, chair, output.reviews, docket))
    const context = chair.grant.context_identity
    const judgement = { module, docket, context, ...report, particulars }
    const { failure, ...settled } = await settle<(typeof report.findings)[number]>(run, judgement)
    Object.assign(output, settled, { rejected })
    if (failure) failures.push(failure)
  } catch (error) {
    failures.push(asRefusal(error))
  }
  return { output, failures }
}

function particulars({ dimension, path, line, anchor }: SpecFinding) {
  const subtype = GAPS[dimension] ?? null
  const description = [line && `line ${line}`, anchor && `at #${anchor}`].filter(Boolean).join(', ')
  return {
    type: subtype ? ('gap' as const) : ('limitation' as const),
    subtype,
    basis: `A panel's review of the Spec, for ${dimension}`,
    evidence: [{ path, description: description || 'the whole document' }],
  }
}

function panelShort(module: string, causes: Refusal[], seats: number): Refusal {
  const Ending = causes.every((cause) => cause instanceof Blocked) ? Blocked : Refusal
  return new Ending({
    code: 'panel_short',
    reason: causes[0]?.fields.reason,
    detail: `${causes.length} of the ${seats} members of the panel on ${module} gave no review`,
    remedy: causes[0]?.fields.remedy ?? '',
    causes,
  })
}
