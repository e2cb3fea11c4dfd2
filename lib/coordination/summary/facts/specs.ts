/** What the change does to the Specs. It is worked out from the present content, so it is never outdated. */
import type { JudgedScenario, NewDependency, SummaryPromise } from '#schemas/task-summary'
import { asRefusal } from '../../../base/errors/refusal.ts'
import { callCommand } from '../../../cli/call.ts'
import { hasPart } from '../../../cli/load.ts'
import type { Subject } from './subject.ts'

export function listChangedPromises(subject: Subject, scenarios: JudgedScenario[]) {
  const { root, at } = subject
  const proofs = new Map(scenarios.map((scenario) => [scenario.id, scenario]))
  return querySpecs(subject, 'the promises', async (base): Promise<SummaryPromise[]> => {
    const { result, findings } = await callCommand({ root }, 'grant-diff', { base, head: at })
    const faults = findings.filter(({ rule_id }) => rule_id.startsWith('CONCORDE-SOURCE'))
    subject.warnings.push(...faults.map(({ message }) => message))
    return result.promises.map((promise) => ({
      ...promise,
      proof: (promise.change !== 'removed' && proofs.get(promise.id)) || null,
    }))
  })
}

export function findNewDependencies(subject: Subject) {
  const { root } = subject
  const declared = async (at?: string): Promise<NewDependency[]> => {
    const { edges } = (await callCommand({ root }, 'graph', { at })).result
    return edges.map(({ from, to, relation }) => ({ from, to, relation, at: null }))
  }
  const undeclared = async (at?: string): Promise<NewDependency[]> => {
    const { result } = await callCommand({ root }, 'drift', { at })
    return result.undeclared.map(({ from, to, path, line }) => {
      return { from, to, relation: null, at: line ? `${path}:${line}` : path }
    })
  }
  return querySpecs(subject, 'the dependencies', async (base) => {
    const added = [undeclared, declared].map(async (list) => {
      const now = await list(subject.at)
      const before = now.length > 0 ? await list(base).catch(noneWithoutSpecs) : []
      const known = new Set(before.map(keyOf))
      return now.filter((dependency) => !known.has(keyOf(dependency)))
    })
    return (await Promise.all(added)).flat()
  })
}

/** Null if the answer is not known. A project without Specs has no promise and no Module. */
async function querySpecs<Item>(
  { root, change, warnings }: Subject,
  what: string,
  query: (base: string) => Promise<Item[]>,
): Promise<Item[] | null> {
  if (!change) return null
  if (!hasPart(root, 'spec') || change.modules.length + change.unowned.length === 0) return []
  try {
    return await query(change.base).catch(noneWithoutSpecs)
  } catch (error) {
    warnings.push(`${what} could not be read from the Specs: ${asRefusal(error).locatedDetail}`)
    return null
  }
}

function noneWithoutSpecs(error: unknown): never[] {
  if (asRefusal(error).code === 'not_initialized') return []
  throw error
}

function keyOf({ from, to, relation }: NewDependency): string {
  return `${from} ${relation} ${to}`
}
