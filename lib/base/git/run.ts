import { spawn } from 'node:child_process'
import { diskFull, NO_ROOM, Refusal } from '../errors/refusal.ts'
import { lackOfRoom } from '../files/disk-space.ts'
import { shellCommand } from '../text/text.ts'

export interface GitOptions {
  input?: string
  env?: Record<string, string>
  /** Exit statuses besides 0 that are answers, not failures. */
  answers?: number[]
}

/** A hook that calls Concorde inherits these, and they would point Git at another worktree. */
const LOCATING_VARIABLES = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|\w+_PATHSPECS)$/

/** Runs Git in `folder`. Every Git call of Concorde goes through here. */
export function runGit(
  folder: string,
  args: string[],
  { input, env, answers = [] }: GitOptions = {},
): Promise<{ stdout: Buffer; exitCode: number }> {
  const inherited = Object.entries(process.env).filter(([name]) => !LOCATING_VARIABLES.test(name))
  const child = spawn('git', ['-C', folder, ...args], {
    env: { ...Object.fromEntries(inherited), GIT_OPTIONAL_LOCKS: '0', ...env },
    stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
  })
  const stdout: Buffer[] = []
  const stderr: Buffer[] = []
  child.stdout?.on('data', (chunk) => stdout.push(chunk))
  child.stderr?.on('data', (chunk) => stderr.push(chunk))
  // Git may exit before it has read its input; its exit status then tells why.
  child.stdin?.on('error', () => {}).end(input)
  return new Promise((resolve, reject) => {
    child.on('error', (error) => reject(failure(args, error.message, 'Install Git 2.34 or later.')))
    child.on('close', (exitCode) => {
      if (exitCode === 0 || (exitCode !== null && answers.includes(exitCode))) {
        return resolve({ stdout: Buffer.concat(stdout), exitCode })
      }
      const words = Buffer.concat(stderr).toString().trim() || `exit status ${exitCode}`
      // Git does not always say why it could not write.
      const full = NO_ROOM.test(words) ? diskFull('Git ran out of room') : lackOfRoom(folder)
      const remedy = 'Put right what Git reports, then run the command again.'
      reject(failure(args, words, remedy, full && [full]))
    })
  })
}

/** Git's answer as text, without its last line end. */
export async function git(folder: string, args: string[], options?: GitOptions): Promise<string> {
  return (await runGit(folder, args, options)).stdout.toString().replace(/\n$/, '')
}

/** The fields of an answer that was asked for with `-z`. */
export async function gitList(folder: string, args: string[], options?: GitOptions) {
  return (await runGit(folder, args, options)).stdout.toString().split('\0').slice(0, -1)
}

function failure(args: string[], words: string, remedy: string, causes?: Refusal[]): Refusal {
  const detail = `${shellCommand(['git', ...args.slice(0, 12)])} failed: ${words}`
  return new Refusal({ code: 'git_failed', reason: 'environment', detail, remedy, causes })
}
