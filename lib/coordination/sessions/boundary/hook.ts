/** Claude Code runs this when a task session starts, and before each write and each shell command. */
import { appendFileSync, readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { isWithin } from '../../../base/files/paths.ts'
import { shellCommand } from '../../../base/text/text.ts'
import { refreshIgnoreFile } from './ignore-file.ts'
import { checkWritePath, readPolicy } from './policy.ts'

const policy = readPolicy(process.argv[2])
const {
  hook_event_name: event,
  cwd,
  tool_name: tool,
  tool_input: input,
} = JSON.parse(readFileSync(0, 'utf8'))

if (event === 'SessionStart') prepareShell()
else if (input.command === undefined) checkWrite()
else checkShellCommand()

/**
 * The shell reads CLAUDE_ENV_FILE after the user's start-up files, so our `concorde` is first on
 * PATH.
 */
function prepareShell(): void {
  const { binFolder, ignoreFile, hooksFolder = '/dev/null' } = policy
  const settings = { 'core.excludesFile': ignoreFile, 'core.hooksPath': hooksFolder }
  const lines = [
    `export PATH=${shellCommand([binFolder])}:"$PATH"`,
    ...Object.entries(settings).flatMap(([key, value]) => [
      `export "GIT_CONFIG_KEY_$((GIT_CONFIG_COUNT))=${key}"`,
      `export "GIT_CONFIG_VALUE_$((GIT_CONFIG_COUNT))"=${shellCommand([value])}`,
      'export GIT_CONFIG_COUNT=$((GIT_CONFIG_COUNT + 1))',
    ]),
  ]
  appendFileSync(process.env.CLAUDE_ENV_FILE ?? '', `${lines.join('\n')}\n`)
}

function checkWrite(): void {
  const denial = checkWritePath(policy, resolve(cwd, input.file_path ?? input.notebook_path))
  if (denial) deny(`${denial}. If the task needs this change, report it to the main agent.`)
}

/**
 * Git runs outside the sandbox and acts on the shell's current checkout, so the shell must stay in
 * the task worktree.
 */
function checkShellCommand(): void {
  const { root } = policy.project
  refreshIgnoreFile(policy)
  if (isWithin(cwd, root) || input.command === `cd ${shellCommand([root])}`) return
  deny(`${tool} is in ${cwd}, outside the task. First run: cd ${shellCommand([root])}`)
}

function deny(reason: string): void {
  const decision = { permissionDecision: 'deny', permissionDecisionReason: reason }
  process.stdout.write(
    JSON.stringify({ hookSpecificOutput: { hookEventName: event, ...decision } }),
  )
}
