import { homedir } from 'node:os'
import { Refusal } from '../../../base/errors/refusal.ts'
import { runProgram } from '../../../base/process/run.ts'

/**
 * Runs a command from the user's own settings, and returns the secret that it prints. It runs outside
 * the view, where no keyring or password manager can be reached, and in the home folder, so that a
 * relative path never names a file of the project.
 */
export async function runKeyCommand(command: string, title: string, env?: NodeJS.ProcessEnv) {
  const shownAs = abbreviateCommand(command)
  const { status, stdout } = await runProgram(['/bin/sh', '-c', command], {
    cwd: homedir(),
    env,
    stdio: ['ignore', 'pipe', 'ignore'],
    timeoutSeconds: 60,
    shownAs,
  })
  if (status === 0 && stdout.trim()) return stdout.trim()
  throw new Refusal({
    code: 'login_missing',
    reason: 'environment',
    detail: `${title} printed no key: ${shownAs.join(' ')}`,
    remedy: 'Check that it prints the key in a shell in your home folder, without prompting.',
  })
}

/** The arguments and the variables before it may hold a secret, so only the program's name is shown. */
export function abbreviateCommand(command: string): string[] {
  return [command.trim().replace(/[\s=].*/s, ''), '…']
}
