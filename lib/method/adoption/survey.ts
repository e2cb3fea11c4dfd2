import type { SurveyClaim } from '#schemas/survey-claim'
import { asRefusal, Refusal } from '../../base/errors/refusal.ts'
import { digestOfValue } from '../../base/files/digest.ts'
import { listed, shellCommand } from '../../base/text/text.ts'
import { callCommand } from '../../cli/call.ts'
import type { Run } from '../../execution/runs/run.ts'
import { worktreePath } from '../../harness/worker/result.ts'
import { type Division, planDivision } from '../../spec/edit/divide.ts'
import { eachOnce, moduleObjections } from '../objections.ts'
import { ownBase } from '../own-base.ts'
import type { Scrutiny } from '../worker-steps.ts'
import { objectionsToDoubts } from './doubts.ts'

export function soleModule({ modules }: Run): string {
  if (modules[0] && modules.length === 1) return modules[0]
  const detail = `a survey is of one Module, and the run has ${listed(modules)}`
  throw new Refusal({ code: 'invalid_request', detail, remedy: 'Name one with --modules.' })
}

/** A second survey after a scaffold would see only what the first has left to the Module. */
export async function requireUndivided({ project, binding }: Run, module: string): Promise<void> {
  if (!binding) return
  const base = await ownBase(project, binding.base_commit)
  const { paths } = (await callCommand(project, 'impact', { base, 'no-dependents': true })).result
  const changed = paths.filter(({ kind, owners }) => kind === 'document' && owners.includes(module))
  if (changed.length === 0) return
  throw new Refusal({
    code: 'fresh_workspace_required',
    reason: 'decision',
    detail: `this task has already changed the Spec of ${module}: ${listed(changed.map(({ path }) => path))}`,
    remedy: 'Merge this task or take that change back, and survey then.',
  })
}

/** The Module's files, and a digest that changes when a division of them may no longer fit. */
export async function groundOf(root: string, module: string) {
  const list = (await callCommand({ root }, 'modules', { modules: [module], files: true })).result
  const files = list.modules[0]?.files ?? []
  return { files, digest: digestOfValue({ module, files }) }
}

export function divisionIn(root: string, { children, externals }: Division): Division {
  const plain = (path: string) => worktreePath(root, path)
  return {
    children: children.map((child) => ({ ...child, entries: child.entries.map(plain) })),
    externals: externals.map((external) => ({ ...external, path: plain(external.path) })),
  }
}

/** The proposal is tried as the scaffold would make it, so one that is accepted can be made. */
export async function surveyScrutiny(run: Run, module: string): Promise<Scrutiny<SurveyClaim>> {
  const { root } = run.project
  const unknown = await moduleObjections(run)
  return {
    async inconsistent_proposal(claim) {
      const { children, checks, decisions, open_questions } = claim
      const named = [...checks, ...decisions, ...open_questions].map((each) => each.module)
      const checkIds = checks.map(({ id }) => id)
      const trial = await planDivision(root, module, divisionIn(root, claim)).catch(asRefusal)
      return [
        ...(trial instanceof Refusal ? faultsIn(trial) : []),
        ...unknown(named.filter((id) => !children.some((child) => child.id === id))),
        ...eachOnce(checkIds, checkIds, 'the ids of the checks'),
        ...objectionsToDoubts(claim),
      ]
    },
  }
}

export function checkNotes({ checks }: SurveyClaim) {
  return checks.map((check) => ({
    kind: 'proposed-check',
    text: `${check.module}: ${shellCommand(check.argv)} (${check.reason})`,
    data: { ...check },
  }))
}

/** Without the remedies, which are for a person at a command line. */
function faultsIn(refusal: Refusal): string[] {
  const causes = (refusal.fields.causes ?? []).filter((cause) => cause instanceof Refusal)
  return [refusal.locatedDetail, ...causes.flatMap(faultsIn)]
}
