import { existsSync, mkdirSync, realpathSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import preparationShape, { type PreparationCommand } from '#schemas/preparation'
import { asRefusal, evidence, passedOn, Refusal } from '../../base/errors/refusal.ts'
import { readSettingsFile } from '../../base/files/stored.ts'
import { diffTrackedFiles } from '../../base/git/diff.ts'
import { cancelled } from '../../base/process/cancellation.ts'
import { SANDBOX_UNAVAILABLE } from '../../base/programs/confinement.ts'
import { variablesAsText } from '../../base/project/checks-files.ts'
import { findTop } from '../../base/project/subfolder.ts'
import { listed, shellCommand } from '../../base/text/text.ts'
import { executeCheck } from '../../kernel/checks/execute.ts'
import { describeOutcome } from '../../kernel/checks/failure.ts'
import { runSandboxed } from '../../kernel/confinement/confinement.ts'
import { mountGitFolder } from '../../kernel/isolate/git-folder.ts'
import { resolveNamedPaths } from '../../kernel/isolate/named-paths.ts'
import { checkSandbox, findRuntime } from '../../kernel/isolate/sandbox.ts'
import { readOnly, writable } from '../../kernel/sandbox/mounts.ts'
import { withHosts } from '../../kernel/sandbox/network.ts'
import { SandboxPaths } from '../../kernel/sandbox/paths.ts'
import { SandboxScratch } from '../../kernel/sandbox/scratch.ts'
import type { Run } from './run.ts'

const PREPARATION = '.concorde/preparation.json'

/** Runs the commands in .concorde/preparation.json, which build what a fresh checkout lacks. */
export async function prepareCheckout(run: Run): Promise<void> {
  const file = readSettingsFile(
    run.project.root,
    PREPARATION,
    preparationShape,
    'preparation_invalid',
  )
  if (!file) return
  mkdirSync(join(run.folder, 'preparation'))
  let running: PreparationCommand | undefined
  try {
    for (const [index, command] of file.value.commands.entries()) {
      running = command
      await runCommand(run, command, join(run.folder, 'preparation', `${index + 1}.log`))
    }
    running = undefined
    await requireSameCommit(run)
  } catch (error) {
    if (run.signal.aborted) throw cancelled(run.signal)
    const { code, fields } = asRefusal(error)
    const cause = new Refusal({
      ...fields,
      code: code === SANDBOX_UNAVAILABLE ? `preparation_${code}` : code,
    })
    const detail = running
      ? `the checkout could not be prepared, because this command failed: ${shellCommand(running.argv)}`
      : cause.message
    throw passedOn(cause, detail, 'preparation_failed')
  }
}

/** Uses the same sandbox as a check, except that the checkout is writable. */
async function runCommand(run: Run, command: PreparationCommand, logFile: string): Promise<void> {
  // A command that leaves out the installed packages downloads its own.
  const { argv, timeout_seconds, env, runtime = true, network = !runtime } = command
  const { project } = run
  const commandLine = shellCommand(argv)
  run.step(`preparing: ${commandLine}`)
  const borrowed = runtime ? (await findRuntime(project)).filter((each) => each.isBorrowed) : []
  const { read = [], pass_env = [] } = command
  const check = { argv, env: variablesAsText(env), network, read, pass_env, scratch: [] }
  const isMissing = (path: string) => !existsSync(join(project.root, path))
  // The checkout has no ignored file, so the primary checkout's stands in.
  const named = resolveNamedPaths(project, check).inProject.filter(
    (path) => isMissing(path) && existsSync(join(project.primary, path)),
  )
  const mountPoints = [...borrowed.map(({ path }) => path).filter(isMissing), ...named]
  const mounts = [
    writable(project.root),
    readOnly(join(findTop(project.root), '.git')),
    ...named.map((path) =>
      readOnly(realpathSync(join(project.primary, path)), join(project.root, path)),
    ),
  ]
  using scratch = new SandboxScratch()
  const paths = new SandboxPaths(project, scratch)
  const execution = await executeCheck({
    logFile,
    timeoutSeconds: timeout_seconds,
    signal: run.signal,
    paths,
    async start(launch) {
      const worktree = [...mounts, ...(await mountGitFolder(project, scratch))]
      const sandbox = checkSandbox(project, check, borrowed, scratch, { mounts: worktree, paths })
      return runSandboxed(sandbox, { ...launch, argv })
    },
  })
  // An empty mount point would later be mistaken for the checkout's own folder.
  for (const path of mountPoints) rmSync(join(project.root, path), { recursive: true, force: true })

  const outcome = describeOutcome(execution, timeout_seconds)
  run.evidence.push(evidence('preparation', logFile, `${commandLine} ${outcome}`))
  if (execution.status === 'passed') return
  const refused = execution.network?.refused ?? []
  const networkAdvice =
    refused.length > 0
      ? `Its sandbox refused ${listed(refused)}. If it needs that, give it "network": ${JSON.stringify(withHosts(network, refused))}`
      : 'A command that installs packages needs "runtime": false, and any other that uses the network needs "network".'
  const hasFailed = execution.status === 'failed'
  throw new Refusal({
    code: hasFailed ? 'preparation_command_failed' : 'preparation_timed_out',
    reason: hasFailed ? 'capability' : 'exhausted',
    detail: `${commandLine} ${outcome}. ${execution.log.quotation}`,
    evidence: [evidence('preparation', logFile)],
    remedy: `Fix the command in ${PREPARATION}, and commit the change. ${networkAdvice}`,
  })
}

async function requireSameCommit({ project, evidence: seen }: Run): Promise<void> {
  // New files are allowed anywhere, including in submodules.
  const changed = await diffTrackedFiles(project.root, {
    commit: 'HEAD',
    ignoreNewFilesInSubmodules: true,
  })
  if (changed.length === 0) {
    return void seen.push(evidence('preparation-check', '', 'no tracked file changed'))
  }
  throw new Refusal({
    code: 'preparation_changed_commit',
    detail: `the preparation changed tracked files, so the run would not examine the commit: ${listed(changed.map(({ path }) => path))}`,
    remedy: 'Make the preparation write only untracked files, or commit what it generates.',
  })
}
