/** Validates the Specs after the change, and keeps the findings that the base did not have. */

import type { Finding } from '#schemas/envelope'
import type { GateFinding } from '#schemas/gate'
import { groupBy } from '../../base/collections.ts'
import { Refusal } from '../../base/errors/refusal.ts'
import { isWithin } from '../../base/files/paths.ts'
import { CONFIG } from '../../base/project/file-names.ts'
import { listed } from '../../base/text/text.ts'
import { describeFix } from '../../spec/fix/fix.ts'
import { ownershipOf } from '../../spec/grant/bindings.ts'
import { findSuccessorsSince, normalizeIds } from '../../spec/queries/successors.ts'
import { SpecIndex } from '../../spec/validation/model/spec-index.ts'
import { hasKeptFindings, revalidate } from '../../spec/validation/revalidate.ts'
import { reuseDeclarations } from '../../spec/validation/rules/evidence.ts'
import { RULES } from '../../spec/validation/rules.ts'
import { runRules, unreadableOutcome } from '../../spec/validation/validate.ts'
import {
  editsSpecs,
  type Head,
  listUnloadedModules,
  type PullRequest,
  type Side,
} from './pull-request.ts'
import { gateFinding, toGateFinding } from './rules.ts'

const MISSING_ENTRY = 'CHK.binds.exists'

/** There is no `head` if the Specs are too broken to judge anything else by. A finding then says so. */
export async function validateChange(
  change: PullRequest,
): Promise<{ findings: GateFinding[]; head?: Head }> {
  const side = await change.readHead()
  if (side instanceof Refusal) return { findings: await explainMissingSpecs(change, side) }

  const isEdited = editsSpecs(change, side.specs)
  // It will be needed, and Git can list it meanwhile.
  if (isEdited) change.readBase().catch(() => {})
  const specIndex = await SpecIndex.load(side.specs)
  // The warnings are about the wording of the Specs, and are slow to find.
  const rules = RULES.filter(({ severity }) => isEdited || severity === 'error')
  const found = hasKeptFindings(side.specs)
    ? (await revalidate(specIndex)).findings
    : await runRules(specIndex, rules)
  const all = found.filter(
    ({ severity, source }) => severity === 'error' || (isEdited && change.changes.has(source)),
  )
  const findings = [
    ...(await dropKnown(change, specIndex, all)).map(toGateFinding),
    ...(await reportMends(change, side)),
  ]
  if (specIndex.partlyRead.size > 0) {
    const isExplained = findings.some(({ severity }) => severity === 'error')
    return { findings: isExplained ? findings : [...findings, unreadableModules(specIndex, all)] }
  }
  if (isEdited) await noteUnreadableBase(change)
  return { findings, head: { ...side, specIndex, isEdited } }
}

async function explainMissingSpecs(change: PullRequest, refusal: Refusal): Promise<GateFinding[]> {
  if (refusal.code !== 'not_initialized')
    return unreadableOutcome(refusal).findings.map(toGateFinding)
  if ((await change.readBaseTree()).kind(CONFIG) === 'missing') {
    throw new Refusal({
      code: 'not_initialized',
      detail:
        'neither the change nor its merge base has Specs, so there are no rules to judge it by',
      remedy:
        'If the base branch has Specs by now, merge it into this one. Otherwise run: concorde setup',
      location: { path: CONFIG },
    })
  }
  return [
    gateFinding('gate.concorde-removed', {
      path: CONFIG,
      message: `the change removes ${CONFIG}, so no Spec applies to it or to any later change`,
      fix: 'Restore the .concorde folder.',
      approval: 'remove-concorde',
    }),
  ]
}

/** Each finding of the base excuses one that is like it. */
async function dropKnown(
  change: PullRequest,
  head: SpecIndex,
  findings: Finding[],
): Promise<Finding[]> {
  const base = findings.length > 0 ? await change.readBase() : undefined
  if (!base) return findings
  const broken = new Set(findings.map(({ rule_id }) => rule_id))
  const [specIndex, originOf] = await Promise.all([
    SpecIndex.load(base.specs, head),
    change.readOrigins(),
  ])
  await reuseDeclarations(specIndex, head, [...change.changes.keys()])
  const former = await runRules(
    specIndex,
    RULES.filter(({ id }) => broken.has(id)),
  )
  // The history that shows an entry's file to be deleted may be on the base's own line only.
  if (broken.has(MISSING_ENTRY) && base.mends.length > 0) {
    const rules = RULES.filter(({ id }) => id === MISSING_ENTRY)
    former.push(...(await runRules(await SpecIndex.load(base.written, head), rules)))
  }
  const successors = findSuccessorsSince(base.specs, head.specs)
  const known = groupBy(former, (finding) => identify(finding, finding.source, successors))
  // An unreadable Spec hides other faults, and the change that repairs it did not cause those.
  const mayBeHidden = ({ source }: Finding) =>
    specIndex.partlyRead.size > 0 && !change.changes.has(source)
  return findings.filter(
    (each) =>
      !known.get(identify(each, originOf(each.source), successors))?.pop() && !mayBeHidden(each),
  )
}

/** A message may name its own file, which may have moved, and a line, which any edit shifts. */
function identify(
  { rule_id, source, message }: Finding,
  origin: string,
  successors: Map<string, string>,
): string {
  const words = message.replaceAll(source, '').replace(/(?::|\bline )\d+/g, '')
  return [rule_id, origin, normalizeIds(words, successors)].join('\0')
}

/** What `fix` would mend is no error, unless an edit to the Specs took a file's Module away. */
async function reportMends(change: PullRequest, { mends, specs }: Side): Promise<GateFinding[]> {
  const base = mends.length > 0 ? await change.readBase() : undefined
  const known = new Set(base?.mends.map(describeFix))
  const fresh = mends.filter((mend) => !known.has(describeFix(mend)))
  if (fresh.length === 0) return []
  const unowned = fresh.flatMap(({ kind, path }) => (kind === 'unowned' ? path : []))
  const dropped = base && editsSpecs(change, specs) ? await listOwnedWithin(base, unowned) : []
  if (dropped.length > 0) {
    const message = `every tracked file needs a Module, but no realization binds ${listed(dropped, 3)} any more`
    const fix = 'Restore the entry that the change removed, or run: concorde fix'
    return [{ rule: 'CHK.binds.unbound', severity: 'error', path: dropped[0] ?? '', message, fix }]
  }
  return [
    gateFinding('gate.stale-specs', {
      severity: 'warning',
      path: specs.modules.get(fresh[0]?.module ?? '')?.entry.metadata.path ?? CONFIG,
      message: `the Specs lag behind the files, so the change was judged with these fixes: ${listed(fresh.map(describeFix), 3)}`,
      fix: 'To write that into the Specs, now or later, run: concorde fix',
    }),
  ]
}

async function listOwnedWithin({ written }: Side, entries: string[]): Promise<string[]> {
  return (await written.tree.listing()).files.filter(
    (path) =>
      entries.some((entry) => isWithin(path, entry)) && ownershipOf(written).of(path).length > 0,
  )
}

function unreadableModules({ partlyRead }: SpecIndex, findings: Finding[]): GateFinding {
  return gateFinding('gate.unjudged', {
    path: findings.find(({ severity }) => severity === 'error')?.source ?? CONFIG,
    message: `the Specs of ${listed([...partlyRead])} cannot be read, as on the base, so nothing else was judged`,
    fix: 'Repair the errors that this lists: concorde spec-validation --format text',
    approval: 'unreadable-specs',
  })
}

/** To fail here would block the change that adds Concorde, or that repairs the Specs. */
async function noteUnreadableBase({ readBase, notes }: PullRequest): Promise<void> {
  const base = await readBase()
  const unloaded = base ? listUnloadedModules(base.specs) : []
  if (!base)
    notes.push('The base has no Specs that can be read, so the change was held to its own.')
  else if (unloaded.length > 0) {
    notes.push(`The base's Specs of ${listed(unloaded)} cannot be read, and were not compared.`)
  }
}
