import { DISK_FULL_MESSAGE, diskFull, Refusal } from '../errors/refusal.ts'
import { describeLackOfSpace } from '../files/disk-space.ts'
import { forgetAnswers, remember } from '../memory/answers.ts'
import { waitForExit } from '../process/exit.ts'
import { spawnAndBlock, spawnProgram } from '../process/spawn.ts'
import { shellCommand } from '../text/text.ts'
import { type Effect, effectOf } from './effects.ts'

export interface GitOptions {
  input?: string
  env?: Record<string, string>
  /** Exit statuses besides 0 that are answers, not failures. */
  answers?: number[]
  /** When this aborts, Git gets SIGTERM. For a call that may wait for a server. */
  stop?: AbortSignal
  /** For a query that names only object ids, whose answer never changes. */
  isLasting?: boolean
  /** For a call whose words alone do not tell. */
  effect?: Effect
}

/** A hook that calls Concorde inherits these, and they would point Git at another worktree. */
const LOCATING_VARIABLES = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|\w+_PATHSPECS)$/

/** Runs Git in `folder`. Every Git call of Concorde goes through this file. */
export function runGit(folder: string, args: string[], options: GitOptions = {}) {
  const { input, env, answers, isLasting, effect = effectOf(args, env) } = options
  const ask = () => startGit(folder, args, options)
  if (effect === 'query') return remember([folder, args, input, env, answers], ask, { isLasting })
  return effect === 'change' ? ask().finally(forgetAnswers) : ask()
}

async function startGit(
  folder: string,
  args: string[],
  { input, env, answers = [], stop }: GitOptions,
): Promise<{ stdout: Buffer; exitCode: number }> {
  const child = spawnProgram('git', ['-C', folder, ...args], {
    env: { ...buildEnvironment(), ...env },
    stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
  })
  const terminate = () => child.kill('SIGTERM')
  stop?.addEventListener('abort', terminate)
  child.on('exit', () => stop?.removeEventListener('abort', terminate))
  // Git may exit before it has read its input; its exit status then tells why.
  child.stdin?.on('error', () => {}).end(input)
  const { status, stdout, stderr } = await waitForExit(child).catch((error: Error) => {
    throw failure(args, error.message, 'Install Git 2.34 or later.')
  })
  if (status === 0 || answers.includes(status)) return { stdout, exitCode: status }
  const words = stderr.toString().trim() || `exit status ${status}`
  // Git does not always say why it could not write.
  const full = DISK_FULL_MESSAGE.test(words)
    ? diskFull('Git ran out of disk space')
    : describeLackOfSpace(folder)
  throw failure(args, words, 'Fix what Git reports, then run the command again.', full && [full])
}

/** Git's answer as text, without its last line end. */
export async function git(folder: string, args: string[], options?: GitOptions): Promise<string> {
  return (await runGit(folder, args, options)).stdout.toString().replace(/\n$/, '')
}

/** The fields of an answer that was asked for with `-z`. */
export async function gitList(folder: string, args: string[], options?: GitOptions) {
  return (await runGit(folder, args, options)).stdout.toString().split('\0').slice(0, -1)
}

/** For a query whose caller cannot wait for a promise. */
export function gitAndBlock(folder: string, args: string[], input?: string): Buffer {
  return runGitAndBlock(folder, args, { input }).stdout
}

export function runGitAndBlock(folder: string, args: string[], options: GitOptions) {
  const { input, answers = [] } = options
  const env = { ...buildEnvironment(), ...options.env }
  const { status, stdout, stderr } = spawnAndBlock('git', ['-C', folder, ...args], { env, input })
  if (status !== null && (status === 0 || answers.includes(status)))
    return { stdout, exitCode: status }
  throw failure(args, stderr, 'Fix what Git reports, then run the command again.')
}

function buildEnvironment(): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !LOCATING_VARIABLES.test(name))
  return { ...Object.fromEntries(inherited), GIT_OPTIONAL_LOCKS: '0' }
}

function failure(args: string[], words: string, remedy: string, causes?: Refusal[]): Refusal {
  const detail = `${shellCommand(['git', ...args.slice(0, 12)])} failed: ${words}`
  return new Refusal({ code: 'git_failed', reason: 'environment', detail, remedy, causes })
}
