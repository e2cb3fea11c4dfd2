import { resolve } from 'node:path'
import { usageError } from '../../base/errors/refusal.ts'
import { requireCommit } from '../../base/git/revisions.ts'
import { statePath } from '../../base/project/state-folders.ts'
import type { Context } from '../../cli/context.ts'
import { readGrant, withProtectedPlaces } from '../grant-source.ts'
import { openToContinue } from './continue.ts'
import { readBrief, readResultSchema } from './input.ts'
import { WorkerRecord } from './record.ts'
import { ResultSchema } from './result.ts'
import { loadWorkerInput } from './resume.ts'
import { resolveWorkerId, type WorkerInput } from './setup.ts'

type OptionalFlag =
  'grant' | 'schema' | 'operation' | 'worker' | 'resume' | 'continue-from' | 'base' | 'trace-at'

interface Flags extends Partial<Record<OptionalFlag, string>> {
  brief: string
  budget?: number
  'keep-work': boolean
}

/** One round, as `run-worker` was asked for it. */
export interface RoundRequest {
  input: WorkerInput
  /** The worker run that the round is added to. */
  resumed?: WorkerRecord
  /** The worker run whose conversation a new one takes up. */
  continued?: WorkerRecord
  base?: string
  budget?: number
  keepsWork: boolean
  /** The folder for the record, if it is not .concorde/unbound/. */
  traceAt?: string
}

/** Reads what the flags name. What they leave out comes from the earlier worker run. */
export async function readRequest(context: Context, flags: Flags): Promise<RoundRequest> {
  const { project } = context
  const { operation, worker, resume, 'continue-from': from } = flags
  const base = flags.base && (await requireCommit(project.root, flags.base))
  const traceAt = flags['trace-at'] && resolve(flags['trace-at'])
  const resumed = resume
    ? WorkerRecord.open(traceAt || statePath(project, 'unbound'), resume)
    : undefined
  const continued = from ? await openToContinue(context, resolve(from)) : undefined
  const before = resumed ?? continued
  const earlier = before && (await loadWorkerInput(before))

  const workerId =
    earlier && !operation && !worker ? earlier.workerId : resolveWorkerId(operation, worker)
  const grant = flags.grant
    ? await withProtectedPlaces(project.root, await readGrant(flags.grant))
    : earlier?.grant
  if (!grant) throw usageError('--grant is required', 'Give --grant FILE, or --resume WORKER_RUN.')
  const brief = await readBrief(flags.brief)
  const resultSchema = flags.schema
    ? await readResultSchema(flags.schema)
    : (earlier?.resultSchema ?? ResultSchema.ANY_OUTPUT)
  const input = { workerId, grant, brief, resultSchema }
  const { budget, 'keep-work': keepsWork } = flags
  return { input, resumed, continued, base, budget, keepsWork, traceAt }
}
