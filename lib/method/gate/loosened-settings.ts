/** Finds the edits to `.concorde/` that make the checks ask for less. Nothing is run. */
import type { GateFinding } from '#schemas/gate'
import { canonicalJson } from '../../base/files/digest.ts'
import { isWithin } from '../../base/files/paths.ts'
import { partsInReceipt, RECEIPT } from '../../base/parts.ts'
import { CHECKS_FOLDER, type Check } from '../../base/project/checks-files.ts'
import { CONFIG } from '../../base/project/file-names.ts'
import { listed } from '../../base/text/text.ts'
import { readChecksIn } from '../../spec/load/checks.ts'
import { ancestorsOf, type Specs } from '../../spec/load/model.ts'
import { findSuccessorsSince } from '../../spec/queries/successors.ts'
import type { Head, PullRequest } from './pull-request.ts'
import { gateFinding } from './rules.ts'

type Access = Pick<Check, 'network' | 'read' | 'pass_env'>

const NO_ACCESS: Access = { network: false, read: [], pass_env: [] }

export async function findLoosenedSettings(change: PullRequest, { specs }: Head) {
  const isSetting = (path: string) =>
    [CONFIG, RECEIPT].includes(path) || isWithin(path, CHECKS_FOLDER)
  const base = [...change.changes.keys()].some(isSetting) ? await change.readBase() : undefined
  if (!base) return []
  return [...findRemovedParts(base.specs, specs), ...(await findLoosenedChecks(base.specs, specs))]
}

/** Without the part `spec`, for example, `prove` would find no scenario to judge. */
function findRemovedParts(before: Specs, after: Specs): GateFinding[] {
  const partsOf = ({ tree }: Specs) =>
    partsInReceipt(tree.kind(RECEIPT) === 'file' ? tree.content(RECEIPT) : undefined)
  const removed = partsOf(before).filter((part) => !partsOf(after).includes(part))
  if (removed.length === 0) return []
  return [
    gateFinding('gate.concorde-removed', {
      path: RECEIPT,
      message: `the change removes these parts of Concorde: ${listed(removed)}`,
      fix: `Restore ${RECEIPT}.`,
      approval: 'remove-concorde',
    }),
  ]
}

async function findLoosenedChecks(before: Specs, after: Specs): Promise<GateFinding[]> {
  const successors = findSuccessorsSince(before, after)
  const former = (await readChecksIn(before))
    .flatMap(({ checks, faults }) => (faults.length === 0 ? checks : []))
    .map((check) => ({ ...check, module: successors.get(check.module) ?? check.module }))
  const current = (await readChecksIn(after)).flatMap(({ checks }) => checks)
  const hasOtherPython = (before.config.python ?? null) !== (after.config.python ?? null)
  const loosened = former.flatMap((was) => {
    const finding = (path: string, what: string) =>
      gateFinding('gate.check-loosened', {
        path,
        message: `the change ${what}`,
        fix: 'Restore the check. To check more, add a new check beside it.',
        approval: was.id,
      })
    if (hasOtherPython && was.argv.some((word) => word.includes('{python}'))) {
      return finding(CONFIG, `gives the check ${was.id} another interpreter`)
    }
    // Under another id, it is still the same check.
    if (current.some((now) => listLoosenedKeys(was, now, after).length === 0)) return []
    const now = current.find(({ id }) => id === was.id)
    return now
      ? finding(
          now.file,
          `alters ${listed(listLoosenedKeys(was, now, after))} of the check ${was.id}`,
        )
      : finding(was.file, `removes the check ${was.id}`)
  })
  const others = current.filter(({ id }) => !loosened.some(({ approval }) => approval === id))
  return [...loosened, ...others.flatMap((check) => findNewAccess(check, former))]
}

/** Otherwise a new check could have what an old one may not be given. */
function findNewAccess(check: Check, former: Check[]): GateFinding[] {
  if ([NO_ACCESS, ...former].some((was) => listWiderAccess(was, check).length === 0)) return []
  return [
    gateFinding('gate.check-loosened', {
      path: check.file,
      message: `the change adds the check ${check.id}, whose ${listed(listWiderAccess(NO_ACCESS, check))} reaches further out of the sandbox than any check did`,
      fix: 'Take that out of the check.',
      approval: check.id,
    }),
  ]
}

function listWiderAccess(was: Access, now: Access): string[] {
  return listTrueKeys({
    '"network"': now.network !== false && canonicalJson(was.network) !== canonicalJson(now.network),
    '"read"': exceeds(now.read, was.read),
    '"pass_env"': exceeds(now.pass_env, was.pass_env),
  })
}

/** What makes `now` run something else, run for fewer changes, report less, or reach more of the machine. */
function listLoosenedKeys(was: Check, now: Check, specs: Specs): string[] {
  const differs = (key: keyof Check) => canonicalJson(was[key]) !== canonicalJson(now[key])
  // A change to a Module also runs the checks of the Modules around it.
  const isAsWide = [was.module, ...ancestorsOf(specs, was.module)].includes(now.module)
  // An input that no longer exists has to go.
  const inputs = was.inputs.filter((path) => specs.tree.kind(path) !== 'missing')
  const loosened = {
    '"argv"': differs('argv'),
    '"env"': differs('env'),
    '"when"': was.when === 'always' && now.when !== 'always',
    '"inputs"': exceeds(inputs, now.inputs),
    '"reports"': exceeds(was.reports, now.reports),
    'the Module': !isAsWide,
  }
  return [...listTrueKeys(loosened), ...listWiderAccess(was, now)]
}

function exceeds(some: string[], others: string[]): boolean {
  return some.some((each) => !others.includes(each))
}

function listTrueKeys(answers: Record<string, boolean>): string[] {
  return Object.keys(answers).filter((key) => answers[key])
}
