import type { SurveyClaim } from '#schemas/survey-claim'
import { asRefusal, Refusal } from '../../base/errors/refusal.ts'
import { digestOfValue } from '../../base/files/digest.ts'
import { listed, shellCommand } from '../../base/text/text.ts'
import { callCommand } from '../../cli/call.ts'
import type { Run } from '../../execution/runs/run.ts'
import { toWorktreePath } from '../../harness/worker/result.ts'
import { type Division, planDivision } from '../../spec/edit/divide.ts'
import { createModuleValidator, validateEachOnce } from '../output/validators.ts'
import { findTaskBase } from '../steps/task-base.ts'
import type { OutputValidators } from '../steps/worker.ts'
import { validateDecisions } from './questions.ts'

export function requireSingleModule({ modules }: Run): string {
  if (modules[0] && modules.length === 1) return modules[0]
  const detail = `a survey takes exactly one Module, but the run has ${listed(modules)}`
  throw new Refusal({
    code: 'invalid_request',
    detail,
    remedy: 'Name one: concorde run survey --modules ID',
  })
}

/** A second survey after a scaffold would see only the files that the first left to this Module. */
export async function requireUndivided({ project, binding }: Run, module: string): Promise<void> {
  if (!binding) return
  const base = await findTaskBase(project, binding)
  const { paths } = (await callCommand(project, 'impact', { base, 'no-dependents': true })).result
  const changed = paths.filter(({ kind, owners }) => kind === 'document' && owners.includes(module))
  if (changed.length === 0) return
  throw new Refusal({
    code: 'fresh_workspace_required',
    reason: 'decision',
    detail: `this task has already changed the Spec of ${module}: ${listed(changed.map(({ path }) => path))}`,
    remedy: 'Merge this task or undo that change, then run the survey again.',
  })
}

/** The digest tells `scaffold` whether the Module's files have changed since the survey. */
export async function listModuleFiles(root: string, module: string) {
  const list = (await callCommand({ root }, 'modules', { modules: [module], files: true })).result
  const files = list.modules[0]?.files ?? []
  return { files, digest: digestOfValue({ module, files }) }
}

export function normalizeDivision(root: string, { children, externals }: Division): Division {
  const normalize = (path: string) => toWorktreePath(root, path)
  return {
    children: children.map((child) => ({ ...child, entries: child.entries.map(normalize) })),
    externals: externals.map((external) => ({ ...external, path: normalize(external.path) })),
  }
}

/**
 * The proposal is planned exactly as `scaffold` would plan it, so an accepted one can always be
 * created.
 */
export async function createSurveyValidators(
  run: Run,
  module: string,
): Promise<OutputValidators<SurveyClaim>> {
  const { root } = run.project
  const findUnknownModules = await createModuleValidator(run)
  return {
    async inconsistent_proposal(claim) {
      const { children, checks, decisions, open_questions } = claim
      const named = [...checks, ...decisions, ...open_questions].map((each) => each.module)
      const checkIds = checks.map(({ id }) => id)
      const trial = await planDivision(root, module, normalizeDivision(root, claim)).catch(
        asRefusal,
      )
      return [
        ...(trial instanceof Refusal ? listProblems(trial) : []),
        ...findUnknownModules(named.filter((id) => !children.some((child) => child.id === id))),
        ...validateEachOnce(checkIds, checkIds, 'the ids of the checks'),
        ...validateDecisions(claim),
      ]
    },
  }
}

export function proposedCheckNotes({ checks }: SurveyClaim) {
  return checks.map((check) => ({
    kind: 'proposed-check',
    text: `${check.module}: ${shellCommand(check.argv)} (${check.reason})`,
    data: { ...check },
  }))
}

/** Leaves out the remedies, which are written for a person and not for the worker. */
function listProblems(refusal: Refusal): string[] {
  const causes = (refusal.fields.causes ?? []).filter((cause) => cause instanceof Refusal)
  return [refusal.locatedDetail, ...causes.flatMap(listProblems)]
}
