import { tmpdir } from 'node:os'
import { findIdentity } from '../../base/git/identity.ts'
import { lockExisting } from '../../base/locks/lock-existing.ts'
import { findProgram } from '../../base/process/search-path.ts'
import { INSTALL_BUBBLEWRAP, requireBubblewrap } from '../../base/programs/bubblewrap.ts'
import { COPY_ADVICE, chosenConfinement } from '../../base/programs/confinement.ts'
import { type CheckContext, type CheckResult, problem, skipped } from './check.ts'
import { isOlder, probe, versionIn } from './probe.ts'

/** The first releases of Node 20 lack `Symbol.dispose` and `AbortSignal.any`, and pi needs 20.6. */
export function checkNode(): CheckResult {
  const fix = 'Install Node 20.6 or later, from https://nodejs.org, and put it first on PATH.'
  return checkMinimumVersion('Node', process.versions.node, '20.6', fix)
}

export async function checkGit(): Promise<CheckResult> {
  const fix = "Install Git 2.34 or later with the system's package manager."
  return checkProgram('git', findProgram('git'), '2.34', fix)
}

export async function checkLocks({ project }: CheckContext): Promise<CheckResult> {
  using _held = await lockExisting(project?.gitFolder ?? tmpdir(), { shared: true, waitSeconds: 0 })
  return { summary: 'one was taken' }
}

export async function checkBubblewrap(): Promise<CheckResult> {
  const { name } = chosenConfinement()
  if (name !== 'bubblewrap') return skipped(`the confinement is "${name}"`)
  if (process.platform !== 'linux') {
    const fix = `Run workers and checks on a Linux machine or VM. ${COPY_ADVICE}`
    return { findings: [problem('not_linux', 'bubblewrap runs only on Linux', fix)] }
  }
  return checkProgram('bubblewrap', requireBubblewrap(), '0.4.1', INSTALL_BUBBLEWRAP)
}

export async function checkGitIdentity({ project }: CheckContext): Promise<CheckResult> {
  const folder = project?.root ?? '/'
  const [author, committer] = await Promise.all([
    findIdentity(folder, 'AUTHOR'),
    findIdentity(folder, 'COMMITTER'),
  ])
  if (author && committer) return { summary: author }
  const detail = 'Git has no user name or email address, so Concorde cannot commit tasks or Issues'
  const fix = 'git config --global user.name NAME && git config --global user.email ADDRESS'
  return { findings: [problem('identity_missing', detail, `Set them with: ${fix}`)] }
}

async function checkProgram(
  name: string,
  program: string | undefined,
  least: string,
  fix: string,
): Promise<CheckResult> {
  if (!program) return { findings: [problem('program_missing', `${name} is not on PATH`, fix)] }
  const { output, failure = 'it printed no version' } = await probe(program, ['--version'])
  const version = versionIn(output)
  if (version) return checkMinimumVersion(name, version, least, fix)
  return { findings: [problem('program_failed', `${program} --version: ${failure}`, fix)] }
}

function checkMinimumVersion(
  name: string,
  version: string,
  least: string,
  fix: string,
): CheckResult {
  if (!isOlder(version, least)) return { summary: version }
  const detail = `${name} ${least} or later is needed, but this is ${version}`
  return { findings: [problem('program_outdated', detail, fix)] }
}
