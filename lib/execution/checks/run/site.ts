/** What checks need around them: copies of the worktree, and a recorded folder for their logs. */

import { join } from 'node:path'
import type { Link } from '../../../base/errors/refusal.ts'
import { asRefusal, Refusal, type Reporter } from '../../../base/errors/refusal.ts'
import { lock } from '../../../base/locks/lock.ts'
import { SANDBOX_UNAVAILABLE } from '../../../base/programs/confinement.ts'
import type { Project } from '../../../base/project/project.ts'
import { newRunId, stateFolder } from '../../../base/project/state-folders.ts'
import { requireConfinement } from '../../../kernel/confinement/confinement.ts'
import { CheckCopies } from '../../../kernel/isolate/copies.ts'
import type { CopySite } from '../../../kernel/isolate/run-in-copy.ts'
import { findWorkspaceName } from '../../../kernel/records/binding.ts'
import { Trace } from '../../../kernel/records/trace.ts'
import { KeptResults } from '../keep/kept-results.ts'
import type { Selection } from '../select/selection.ts'
import { requirePlainPaths } from './measure.ts'

export interface CheckSite extends CopySite {
  /** Each check gets a folder in this one, named by its id. */
  folder: string
  kept: KeptResults
}

export interface SiteOptions {
  command: 'check' | 'prove'
  /** Where the logs go. Without it, the checks are recorded as an unbound run. */
  folder?: string
  /** Another worktree, whose path must lead to the checked files too. */
  copyOf?: string
  /** Whether to ignore the results that earlier commands kept. */
  fresh?: boolean
  signal: AbortSignal
}

export async function withCheckSite<Report extends { passed: boolean; error: Link | null }>(
  project: Project,
  { checks, modules }: Selection,
  { command, folder, copyOf, fresh, signal }: SiteOptions,
  use: (site: CheckSite) => Promise<Report>,
): Promise<Report> {
  const reporter: Reporter = { level: 'command', actor: `concorde ${command}` }
  let trace: Trace | undefined
  try {
    using copies = await CheckCopies.of(project, copyOf)
    for (const check of checks) requirePlainPaths(project.root, check, copies.readOnlyPaths)
    await requireConfinement(project)
    const id = newRunId(command)
    // Without this lock, other commands would report the run as lost.
    const request = { holder: reporter.actor, waitSeconds: 0, busy: 'run_exists' } as const
    using _running = folder === undefined ? await lock(project, `runs/${id}`, request) : undefined
    if (folder === undefined) {
      const metadata = { command, modules, workspace: findWorkspaceName(project.root) }
      trace = Trace.start(join(stateFolder(project, 'unbound'), id), { id, kind: 'run', metadata })
      folder = join(trace.folder, 'checks')
    }
    const kept = new KeptResults({ fresh })
    const report = await use({ project, copies, folder, kept, stop: signal })
    trace?.end({ status: report.passed ? 'ok' : 'failed', error: report.error })
    return report
  } catch (error) {
    const { code, fields } = asRefusal(error)
    const refusal = new Refusal({
      ...fields,
      code: code === SANDBOX_UNAVAILABLE ? `check_${code}` : code,
    })
    trace?.end({ status: 'failed', error: refusal.toLink(reporter) })
    throw refusal
  }
}
