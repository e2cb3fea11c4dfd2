import { findIdentity } from '../../base/git/identity.ts'
import { findProgram } from '../../base/process/search-path.ts'
import { INSTALL_BUBBLEWRAP, requireBubblewrap } from '../../base/programs/bubblewrap.ts'
import { problem, type Seen, type Subject } from './check.ts'
import { isOlder, probe, versionIn } from './probe.ts'

/** The first releases of Node 20 lack `Symbol.dispose` and `AbortSignal.any`, and pi needs 20.6. */
export function node(): Seen {
  const fix = 'Install Node 20.6 or later, from https://nodejs.org, and put it first on PATH.'
  return atLeast('Node', process.versions.node, '20.6', fix)
}

export async function git(): Promise<Seen> {
  const fix = "Install Git 2.34 or later with the system's package manager."
  return versionOf('git', findProgram('git'), '2.34', fix)
}

export async function flock(): Promise<Seen> {
  const fix = 'Install it with: sudo apt-get install util-linux'
  return versionOf('flock', findProgram('flock'), '0', fix)
}

export async function bubblewrap(): Promise<Seen> {
  if (process.platform !== 'linux') {
    const fix = 'Use a Linux machine or VM. Here, install only the Spec tools: --parts spec'
    return { findings: [problem('not_linux', 'bubblewrap runs only on Linux', fix)] }
  }
  return versionOf('bubblewrap', requireBubblewrap(), '0.4.1', INSTALL_BUBBLEWRAP)
}

export async function gitIdentity({ project }: Subject): Promise<Seen> {
  const folder = project?.root ?? '/'
  const [author, committer] = await Promise.all([
    findIdentity(folder, 'AUTHOR'),
    findIdentity(folder, 'COMMITTER'),
  ])
  if (author && committer) return { summary: author }
  const detail = 'Git has no name or address to commit under, so no task or Issue can be recorded'
  const fix = 'git config --global user.name NAME && git config --global user.email ADDRESS'
  return { findings: [problem('identity_missing', detail, `Set them with: ${fix}`)] }
}

async function versionOf(
  name: string,
  program: string | undefined,
  least: string,
  fix: string,
): Promise<Seen> {
  if (!program) return { findings: [problem('program_missing', `${name} is not on PATH`, fix)] }
  const { output, failure = 'it names no version' } = await probe(program, ['--version'])
  const version = versionIn(output)
  if (version) return atLeast(name, version, least, fix)
  return { findings: [problem('program_failed', `${program} --version: ${failure}`, fix)] }
}

function atLeast(name: string, version: string, least: string, fix: string): Seen {
  if (!isOlder(version, least)) return { summary: version }
  const detail = `${name} ${least} or later is needed, but this is ${version}`
  return { findings: [problem('program_outdated', detail, fix)] }
}
