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
import { appliedChanges } from '../applied.ts'
import { moduleObjections } from '../objections.ts'
import { itemOf, type SpecState } from '../spec-changes.ts'
import type { Scrutiny, Worker } from '../worker-steps.ts'
import { forWorkflow, objectionsToDoubts, settleDoubts } from './doubts.ts'

/** Promises need an implementation document, and a grant covers only those that exist. */
export async function makeRoomForPromises(run: Run): Promise<NewDocument[]> {
  const specs = await openSpecs(run.project.root)
  const stubs = run.modules.flatMap((module): NewDocument[] => {
    const { documents, entry } = requireModule(specs, module)
    const path = posix.join(posix.dirname(entry.path), 'promises.md')
    // A run that was killed has left its stub, which is now this run's to fill or to remove.
    const hasRoom = documents.some(
      (each) =>
        each.metadata.value.document.role === 'implementation' &&
        !(each.path === path && isUnusedStub(specs, path)),
    )
    return hasRoom ? [] : [{ module, path, role: 'implementation' }]
  })
  if (run.rehearsal) return []
  const missing = stubs.filter(({ path }) => !isUnusedStub(specs, path))
  if (missing.length > 0) await addDocuments(run.project.root, missing)
  return stubs
}

export async function descriptionScrutiny(
  run: Run,
  answered: Decision[],
): Promise<Scrutiny<CodeToSpecClaim>> {
  const unknown = await moduleObjections(run)
  const isAnswered = (question: string | null) => answered.some(({ id }) => id === question)
  return {
    unknown_modules: ({ promises, decisions, open_questions, deviations }) =>
      unknown([promises, decisions, open_questions, deviations].flat().map(({ module }) => module)),
    inconsistent_description: (claim) => [
      ...objectionsToDoubts(claim),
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

/** With those that were in its documents already, or a retry would pass over what a failed run left. */
export function errorsToMend({ fresh, old }: SpecState, { grant }: Worker): Finding[] {
  const isWritable = ({ source }: Finding) =>
    grant.entries.some(({ path, level }) => level === 'rw' && path === source)
  return [...fresh, ...old.filter(isWritable)]
}

export interface Description {
  worker: Worker
  claim: CodeToSpecClaim
  answered: Decision[]
  stubs: NewDocument[]
  removed: string[]
  state: SpecState
  links: Pick<CodeToSpecOutput, 'linked_tests' | 'unlinked_tests'>
}

export function descriptionOutput(run: Run, description: Description): CodeToSpecOutput {
  const { worker, claim, answered, stubs, removed, state, links } = description
  const made = stubs.filter(({ path }) => !removed.includes(path)).flatMap(filesOf)
  const doubts = settleDoubts(claim, answered)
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
    changed_documents: appliedChanges(worker.rounds).modified.filter(
      (path) => !made.includes(path),
    ),
    created_documents: sortedByBytes(made),
    removed_stubs: removed,
    promises: claim.promises,
    ...doubts,
    deviations: claim.deviations,
    ...links,
    validation: { new_errors: state.fresh.map(itemOf), preexisting_errors: state.old.length },
    workflow: workflowNotes({ ...forWorkflow(doubts), deviations, notes }),
  }
}
