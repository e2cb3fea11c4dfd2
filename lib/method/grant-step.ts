import type { Grant, TaskType } from '#schemas/grant'
import { asRefusal, evidence, passedOn } from '../base/errors/refusal.ts'
import { count } from '../base/text/text.ts'
import { callCommand } from '../cli/call.ts'
import type { Run } from '../execution/runs/run.ts'

export interface GrantOptions {
  /** By default the run's. */
  modules?: string[]
  /** Shows what the type would let be written, but withholds the writing. */
  readOnly?: boolean
}

export async function grantFor(
  run: Run,
  type: TaskType,
  { modules = run.modules, readOnly = false }: GrantOptions = {},
): Promise<Grant> {
  run.step('computing the grant')
  const allow = type === 'implement' ? run.binding?.allow : undefined
  const drawn = await callCommand(run.project, 'grant', { modules, type, allow })
    .then(({ result }) => result)
    .catch((error) => {
      const cause = asRefusal(error)
      throw passedOn(cause, `concorde grant refused (${cause.code})`, 'grant_unavailable')
    })
  const grant = readOnly ? withoutWriting(drawn) : drawn
  const { entries } = grant
  const writable = entries.filter(({ level }) => level === 'rw').length
  run.evidence.push(
    evidence('grant', type, `${count(entries.length, 'path')}, ${writable} writable`),
    evidence('context-identity', drawn.context_identity),
  )
  return grant
}

export function withoutWriting({ owners: _owners, allow: _allow, ...grant }: Grant): Grant {
  const entries = grant.entries.map((entry) =>
    entry.level === 'rw' ? { ...entry, level: 'ro' as const } : entry,
  )
  return { ...grant, entries }
}
