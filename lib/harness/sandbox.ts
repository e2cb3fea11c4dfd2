import { accessSync, constants, existsSync, realpathSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import type { ViewPlan as Description } from '#schemas/view'
import type { ViewAudit } from '#schemas/view-audit'
import { asRefusal, type Link, Refusal } from '../base/errors/refusal.ts'
import { ignoreFullDisk, requireDiskSpace } from '../base/files/disk-space.ts'
import { replaceJson } from '../base/files/files.ts'
import { compareBytes, sortedByBytes } from '../base/files/paths.ts'
import { cancelled } from '../base/process/cancellation.ts'
import { signalOfStatus, statusOfSignal } from '../base/process/exit.ts'
import { chosenConfinement } from '../base/programs/confinement.ts'
import { newRunId, stateFolder, statePath } from '../base/project/state-folders.ts'
import { listed, shellCommand } from '../base/text/text.ts'
import { requireConfinement, runSandboxed } from '../kernel/confinement/confinement.ts'
import { tryBackUpRunCopies } from '../kernel/kept/backups.ts'
import { findWorkspaceName } from '../kernel/records/binding.ts'
import { Trace } from '../kernel/records/trace.ts'
import type { ProgramEnd } from '../kernel/sandbox/launch.ts'
import { OUR_STREAMS } from '../kernel/sandbox/pipes.ts'
import { SandboxScratch } from '../kernel/sandbox/scratch.ts'
import { pruneOldestRuns } from '../kernel/traces/prune.ts'
import { auditAndApply } from './apply/audit-and-apply.ts'
import { withKeptWork } from './apply/not-applied.ts'
import { allFolders } from './view/scan.ts'
import { layOutView, type ViewPlan } from './view/view.ts'

/** As with `env`, this status means that the wrapper failed, and not the program. */
export const SANDBOX_FAILED = 125
export const SANDBOX_ACTOR = 'concorde sandbox'

export interface SandboxOutcome {
  exitCode: number
  audit: ViewAudit
  error: Link | null
  /** For a person: the connections that were not made. */
  notes: string[]
}

/** Runs a program in a view, with our own standard streams, then audits and applies its changes. */
export async function runInView(
  plan: ViewPlan,
  argv: string[],
  stop: AbortSignal,
): Promise<SandboxOutcome> {
  const { project, grant } = plan
  await requireConfinement(project)
  requireDiskSpace(project.primary)
  // Checked first, because the program's work could not be saved afterwards.
  const records = statePath(project, 'unbound')
  const nearest = [records, dirname(records)].find(existsSync) ?? project.primary
  accessSync(nearest, constants.W_OK | constants.X_OK)
  using scratch = new SandboxScratch()
  // A program with the network may be an agent.
  const view = layOutView(plan, scratch, { isBrief: !plan.network })
  const sandbox = { ...view.sandbox, cwd: startingFolder(plan) }
  const startedAt = new Date()
  const exit = await runSandboxed(sandbox, { argv, streams: OUR_STREAMS, stop })

  const id = newRunId('sandbox')
  const folder = join(statePath(project, 'unbound'), id)
  const { task_type, modules, context_identity } = grant
  const workspace = findWorkspaceName(project.root)
  const metadata = { command: 'sandbox', workspace, task_type, modules, context_identity }
  // From here on, a full disk must not lose the program's work or its outcome, so the trace is
  // optional.
  const trace = ignoreFullDisk(() => {
    stateFolder(project, 'unbound')
    return Trace.start(folder, { id, kind: 'run', metadata, startedAt })
  })
  const linkOf = (refusal: Refusal) => refusal.toLink({ level: 'command', actor: SANDBOX_ACTOR })

  const fatalSignal = exit.cause === 'exit' ? signalOfStatus(exit.exitCode) : undefined
  const endedByItself = exit.cause === 'exit' && !fatalSignal
  const { audit, refusal } = await auditAndApply(view, {
    endedByItself,
    folder,
    scratch,
    stop,
  }).catch((cause) => {
    trace?.end({ status: 'failed', error: linkOf(asRefusal(cause)) })
    throw cause
  })
  const keep = (why: Refusal) => withKeptWork(why, project.root, audit)
  let failure = exit.cause === 'exit' ? refusal : keep(cancelled(stop))
  if (fatalSignal && audit.changed.length > 0) failure ??= keep(programDied(argv, fatalSignal))
  const error = failure ? linkOf(failure) : null
  const ownStatus = stop.aborted ? statusOfSignal(stop.reason) : SANDBOX_FAILED
  const exitCode = exit.cause === 'exit' && (fatalSignal || !error) ? exit.exitCode : ownStatus
  ignoreFullDisk(() => {
    if (audit.changed.length > 0) replaceJson(join(folder, 'audit.json'), audit)
    const data = { argv, exit_code: exitCode, confinement: audit.confinement }
    trace?.end({ status: exitCode === 0 ? 'ok' : 'failed', error, artifacts: ['audit.json'], data })
  })
  tryBackUpRunCopies(project, folder)
  await pruneOldestRuns(project)
  return { exitCode, audit, error, notes: describeConnections(exit) }
}

function describeConnections({ network }: ProgramEnd): string[] {
  const { refused = [], failures = [] } = network ?? {}
  const hosts = shellCommand([refused.join(',')])
  return [
    ...failures.map((failure) => `The sandbox ${failure}`),
    ...(refused.length > 0
      ? [`The sandbox refused ${listed(refused)}. To allow that, add: --hosts ${hosts}`]
      : []),
  ]
}

function programDied([program]: string[], signal: string): Refusal {
  return new Refusal({
    code: 'command_failed',
    reason: 'environment',
    detail: `nothing was applied, because ${program} was killed by ${signal} and may have left a file half written`,
    remedy: 'Run the command again, or read the patch before you apply it.',
  })
}

/** The current folder if the view shows it, and otherwise the project's root. */
function startingFolder({ project: { root }, rootFolder }: ViewPlan): string {
  const current = relative(root, realpathSync('.'))
  const isVisible =
    current !== '' && allFolders(rootFolder).some(({ path }) => path === `${current}/`)
  return isVisible ? join(root, current) : root
}

export function describeView(plan: ViewPlan): Description {
  const folders = allFolders(plan.rootFolder)
  const host = plan.system.mounts.filter(({ kind }) => kind === 'read-only').map(({ at }) => at)
  return {
    root: plan.project.root,
    confinement: chosenConfinement().name,
    entries: folders
      .flatMap(({ files }) => files)
      .sort((left, right) => compareBytes(left.path, right.path)),
    links: sortedByBytes(folders.flatMap(({ links }) => links)),
    runtime: plan.runtime.map(({ path, source }) => ({ path, source })),
    generated: sortedByBytes(plan.generated.map(({ path }) => path)),
    host: sortedByBytes(new Set(host)),
    environment: sortedByBytes(Object.keys(plan.env)),
    network: plan.network,
  }
}
