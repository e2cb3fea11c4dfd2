import { posix } from 'node:path'
import type { CodeToSpecClaim } from '#schemas/code-to-spec-claim'
import type { CodeToSpecOutput } from '#schemas/code-to-spec-output'
import type { Decision } from '#schemas/decision'
import type { Finding } from '#schemas/envelope'
import { sortedByBytes } from '../../base/files/paths.ts'
import type { Run } from '../../execution/runs/run.ts'
import { addDocuments, isUnusedStub, type NewDocument } from '../../spec/edit/add-documents.ts'
import { filesOf } from '../../spec/load/model.ts'
import { openSpecs, requireModule } from '../../spec/load/specs.ts'
import { workflowNotes } from '../../workflow/notes.ts'
import { createModuleValidator } from '../output/validators.ts'
import { sumAppliedChanges } from '../steps/applied-changes.ts'
import { type SpecErrors, toValidationItem } from '../steps/spec-errors.ts'
import type { OutputValidators, Worker } from '../steps/worker.ts'
import { applyAnswers, toWorkflowNotes, validateDecisions } from './questions.ts'

/**
 * Adds a promises.md stub to each Module that has no implementation document, because a grant
 * covers only documents that exist.
 */
export async function addPromiseStubs(run: Run): Promise<NewDocument[]> {
  const specs = await openSpecs(run.project.root)
  const stubs = run.modules.flatMap((module): NewDocument[] => {
    const { documents, entry } = requireModule(specs, module)
    const path = posix.join(posix.dirname(entry.path), 'promises.md')
    // A stub left by a killed run does not count. This run fills or removes it.
    const hasPromisesDocument = documents.some(
      (each) =>
        each.metadata.value.document.role === 'implementation' &&
        !(each.path === path && isUnusedStub(specs, path)),
    )
    return hasPromisesDocument ? [] : [{ module, path, role: 'implementation' }]
  })
  if (run.isDryRun) return []
  const missing = stubs.filter(({ path }) => !isUnusedStub(specs, path))
  if (missing.length > 0) await addDocuments(run.project.root, missing)
  return stubs
}

export async function createDescriptionValidators(
  run: Run,
  answered: Decision[],
): Promise<OutputValidators<CodeToSpecClaim>> {
  const findUnknownModules = await createModuleValidator(run)
  const isAnswered = (question: string | null) => answered.some(({ id }) => id === question)
  return {
    unknown_modules: ({ promises, decisions, open_questions, deviations }) =>
      findUnknownModules(
        [promises, decisions, open_questions, deviations].flat().map(({ module }) => module),
      ),
    inconsistent_description: (claim) => [
      ...validateDecisions(claim),
      ...claim.promises.flatMap(({ module, id, description, source, question }) => [
        !run.modules.includes(module) && `${id ?? description}: ${module} is not yours to describe`,
        source === 'answer' &&
          !isAnswered(question) &&
          `${id ?? description}: "question" names no answer`,
        source === 'code' &&
          claim.open_questions.some((open) => open.id === question) &&
          `${id ?? description} promises something about ${question}, which is still open`,
      ]),
      ...claim.deviations.map(
        ({ question }) =>
          !isAnswered(question) && `a deviation needs an answer, and ${question} has none`,
      ),
    ],
  }
}

/**
 * Includes older errors in the worker's own documents, so that a retry also fixes what a failed run
 * left.
 */
export function selectErrorsToFix(
  { newErrors, oldErrors }: SpecErrors,
  { grant }: Worker,
): Finding[] {
  const isWritable = ({ source }: Finding) =>
    grant.entries.some(({ path, level }) => level === 'rw' && path === source)
  return [...newErrors, ...oldErrors.filter(isWritable)]
}

export interface Description {
  worker: Worker
  claim: CodeToSpecClaim
  answered: Decision[]
  stubs: NewDocument[]
  removed: string[]
  state: SpecErrors
  links: Pick<CodeToSpecOutput, 'linked_tests' | 'unlinked_tests'>
}

export function buildDescriptionOutput(run: Run, description: Description): CodeToSpecOutput {
  const { worker, claim, answered, stubs, removed, state, links } = description
  const created = stubs.filter(({ path }) => !removed.includes(path)).flatMap(filesOf)
  const questions = applyAnswers(claim, answered)
  const deviations = claim.deviations.map(({ question: point, ...rest }) => ({
    ...rest,
    point,
    subject: answered.find(({ id }) => id === point)?.question ?? point,
  }))
  const notes = links.unlinked_tests.map((link) => ({
    kind: 'unlinked-test',
    text: `${link.test} is not marked for ${link.scenario}: ${link.reason}`,
    data: { ...link },
  }))
  return {
    modules: run.modules,
    summary: worker.rounds.at(-1)?.worker?.summary ?? '',
    changed_documents: sumAppliedChanges(worker.rounds).modified.filter(
      (path) => !created.includes(path),
    ),
    created_documents: sortedByBytes(created),
    removed_stubs: removed,
    promises: claim.promises,
    ...questions,
    deviations: claim.deviations,
    ...links,
    validation: {
      new_errors: state.newErrors.map(toValidationItem),
      preexisting_errors: state.oldErrors.length,
    },
    workflow: workflowNotes({ ...toWorkflowNotes(questions), deviations, notes }),
  }
}
