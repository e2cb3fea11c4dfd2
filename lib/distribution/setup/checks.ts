import type { ModuleSummary } from '#schemas/modules'
import type { CommandOutcome, Setup } from '#schemas/setup'
import { lock } from '../../base/locks/lock.ts'
import { readChecksFiles } from '../../base/project/checks-files.ts'
import type { Project } from '../../base/project/project.ts'
import type { Context } from '../../cli/context.ts'
import { hasPart } from '../../cli/load.ts'
import { progress } from '../../cli/output.ts'
import { checkIdOf } from './candidate.ts'
import { findCandidates } from './candidates.ts'
import { addCheck, buildDefinition } from './checks-file.ts'
import { listFiles } from './files.ts'
import { noteMissingChecks, noteMissingSandbox, noteUntriedCommands } from './notes.ts'
import { findPackageFolders } from './package-folders.ts'
import { noteMissingReports } from './report-notes.ts'
import { configurePython, configureRuntime } from './settings.ts'
import { createTrial } from './trial.ts'
import { removeTrialWorktree } from './trial-worktree.ts'
import { addPassingCommandsAsChecks, listFirstToTry } from './try-candidates.ts'

type Outcome = Pick<Setup, 'commands' | 'notes'>

export interface ChecksRequest {
  /** Which of the project's commands become checks: those that pass when tried, all untried, or none. */
  checks: 'tried' | 'untried' | 'none'
  /** Seconds that each command may run. */
  timeout: number
}

/** Where no sandbox starts, the commands cannot be tried, and are only listed. */
export async function setUpChecks(
  context: Context,
  modules: ModuleSummary[],
  { checks, timeout }: ChecksRequest,
): Promise<Outcome & { wereTried: boolean; hasSandbox: boolean }> {
  const { project } = context
  const noSandbox = await noteMissingSandbox(project)
  if (checks === 'tried' && !noSandbox) {
    progress("Trying the project's own commands in a sandbox")
    progress('If that takes too long, press Ctrl-C and run setup again with --untried-checks')
    const { commands, notes } = await tryCommands(context, modules, timeout)
    const all = [...noteMissingChecks(project.root, commands), ...notes]
    return { commands, notes: all, wereTried: true, hasSandbox: true }
  }
  const { commands, notes } =
    checks === 'none' || !hasPart(project.root, 'execution')
      ? { commands: [], notes: [] }
      : await findUntriedChecks(context, modules, checks === 'untried' ? timeout : undefined)
  const all = noSandbox ? [noSandbox, ...notes] : notes
  return { commands, notes: all, wereTried: false, hasSandbox: !noSandbox }
}

/** Finds the project's commands, and adds a check for each that passes and has none yet. */
async function tryCommands(
  context: Context,
  modules: ModuleSummary[],
  timeout: number,
): Promise<Outcome> {
  const { project } = context
  using _setupLock = await lockSetup(project)
  await removeTrialWorktree(project)
  const { files, candidates, existing } = await findCommands(project.root, modules)
  try {
    const trial = createTrial(context, timeout)
    const commands = await addPassingCommandsAsChecks(files, candidates, existing, trial)
    const all = readChecksFiles(project.root, undefined).flatMap(({ checks }) => checks)
    return { commands, notes: noteMissingReports(all, existing, candidates) }
  } finally {
    await removeTrialWorktree(project)
  }
}

/** Finds the commands that have no check yet, and runs none. With a `timeout`, it saves them as checks. */
async function findUntriedChecks(
  { project }: Context,
  modules: ModuleSummary[],
  timeout?: number,
): Promise<Outcome> {
  using _setupLock = await lockSetup(project)
  const { candidates, existing } = await findCommands(project.root, modules)
  const commands = listFirstToTry(candidates, existing).map((candidate): CommandOutcome => {
    const { command, folder, module, kind } = candidate
    const outcome = { command, cwd: folder || '.', module, kind, status: 'untried' } as const
    if (timeout === undefined) return outcome
    addCheck(project.root, module, buildDefinition(candidate, timeout))
    return { ...outcome, check_id: checkIdOf(candidate) }
  })
  return { commands, notes: noteUntriedCommands(commands) }
}

function lockSetup(project: Project) {
  return lock(project, 'setup', { holder: 'concorde setup', waitSeconds: 0, busy: 'setup_busy' })
}

async function findCommands(root: string, modules: ModuleSummary[]) {
  const checksFiles = readChecksFiles(
    root,
    modules.map(({ id }) => id),
  )
  const [fault] = checksFiles.flatMap(({ faults }) => faults)
  if (fault) throw fault
  await configureRuntime(root)
  const files = await listFiles(root)
  const folders = await findPackageFolders(files, modules)
  const candidates = findCandidates(files, folders, configurePython(root))
  return { files, candidates, existing: checksFiles.flatMap(({ checks }) => checks) }
}
