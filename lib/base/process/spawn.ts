/**
 * Starts the programs for which execa does not serve. Git and `mkfifo` often end sooner than
 * execa loads, and bubblewrap needs raw descriptors. For any other program, use `run.ts`.
 */
import type { ChildProcess, SpawnOptions, SpawnSyncOptions } from 'node:child_process'
import { createRequire } from 'node:module'
import { forgetAnswers } from '../memory/answers.ts'
import { timeProgram } from './timing.ts'

export type { ChildProcess }

export function spawnProgram(program: string, args: string[], options: SpawnOptions): ChildProcess {
  const log = timeProgram([program, ...args])
  return childProcess()
    .spawn(program, args, options)
    .on('exit', (exitCode, signal) => {
      log(exitCode ?? signal)
      // Git's own caller knows what each command may change.
      if (program !== 'git') forgetAnswers()
    })
}

/** For a program that touches nothing of the project, and whose outcome does not matter. */
export function spawnAside(program: string, args: string[]): void {
  const log = timeProgram([program, ...args])
  childProcess()
    .spawn(program, args, { cwd: '/', stdio: 'ignore' })
    .on('error', () => log(null))
    .on('exit', (exitCode, signal) => log(exitCode ?? signal))
}

/** For a program that ends at once. Its status is null if it could not be started. */
export function spawnAndBlock(
  program: string,
  args: string[],
  options: Pick<SpawnSyncOptions, 'env' | 'input' | 'stdio'> = {},
) {
  const log = timeProgram([program, ...args])
  const { status, stdout, stderr, error } = childProcess().spawnSync(program, args, {
    ...options,
    maxBuffer: Infinity,
  })
  log(status)
  return { status, stdout, stderr: error?.message ?? stderr.toString().trim() }
}

/** It brings Node's network modules with it, and a command that the index answers starts no program. */
function childProcess(): typeof import('node:child_process') {
  return createRequire('/')('node:child_process')
}
