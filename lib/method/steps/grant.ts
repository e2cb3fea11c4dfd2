import type { Grant, TaskType } from '#schemas/grant'
import { asRefusal, evidence, passedOn } from '../../base/errors/refusal.ts'
import { count } from '../../base/text/text.ts'
import { callCommand } from '../../cli/call.ts'
import type { Run } from '../../execution/runs/run.ts'

export interface GrantOptions {
  /** By default, the run's Modules. */
  modules?: string[]
  /** Makes every writable path of the task type read-only. */
  readOnly?: boolean
}

export async function computeGrant(
  run: Run,
  type: TaskType,
  { modules = run.modules, readOnly = false }: GrantOptions = {},
): Promise<Grant> {
  run.step('computing the grant')
  const allow = type === 'implement' ? run.binding?.allow : undefined
  const computed = await callCommand(run.project, 'grant', { modules, type, allow })
    .then(({ result }) => result)
    .catch((error) => {
      const cause = asRefusal(error)
      throw passedOn(
        cause,
        `the worker's grant cannot be computed: ${cause.locatedDetail}`,
        'grant_unavailable',
      )
    })
  const grant = readOnly ? toReadOnly(computed) : computed
  const { entries } = grant
  const writable = entries.filter(({ level }) => level === 'rw').length
  run.evidence.push(
    evidence('grant', type, `${count(entries.length, 'path')}, ${writable} writable`),
    evidence('context-identity', computed.context_identity),
  )
  return grant
}

export function toReadOnly({ owners: _owners, allow: _allow, ...grant }: Grant): Grant {
  const entries = grant.entries.map((entry) =>
    entry.level === 'rw' ? { ...entry, level: 'ro' as const } : entry,
  )
  return { ...grant, entries }
}
