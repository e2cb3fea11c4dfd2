import type { Concept } from '#schemas/glossary'
import type { Grant, TaskType } from '#schemas/grant'
import { compareBytes, sortedByBytes } from '../../base/files/paths.ts'
import type { Specs } from '../load/model.ts'
import { grantBoundary } from './entries.ts'
import { contextIdentity } from './identity.ts'
import { openTask, type Task } from './task.ts'
import { termsOf } from './terms.ts'

export async function computeGrant(specs: Specs, ids: string[], type: TaskType): Promise<Grant> {
  const task = await openTask(specs, ids, type)
  const terms = new Set(
    [...task.contexts].flatMap(([module, documents]) => [
      ...termsOf(specs, module, documents).keys(),
    ]),
  )
  const { entries, owners } = await grantBoundary(task)
  return {
    task_type: type,
    modules: task.bound.map(({ id }) => id),
    context_identity: await identityOf(task, terms),
    entries,
    terms: [...terms].sort((left, right) => compareBytes(left.id, right.id)),
    glossary: specs.glossary?.path ?? null,
    externals: sortedByBytes(new Set(task.bound.flatMap(({ externals }) => externals))),
    ...(owners && { owners }),
  }
}

/** The `context_identity` of a task whose bound Modules need `terms`. */
export function identityOf(task: Task, terms: Iterable<Concept>): Promise<string> {
  const { specs, policy, bound, contexts } = task
  const context = new Set([...contexts.values()].flat())
  return contextIdentity(specs, {
    documents: policy.projectSpecs ? specs.documents.values() : context,
    terms: policy.projectSpecs ? (specs.glossary?.concepts.values() ?? []) : terms,
    externals: bound.flatMap(({ externals }) => externals),
  })
}
