/** Git runs this in place of one of the user's hooks, with the project's root and the hook's path before its arguments. */
import { readFileSync } from 'node:fs'
import { basename } from 'node:path'
import { asRefusal } from '../../base/errors/refusal.ts'
import { trapStopSignals } from '../../base/process/cancellation.ts'
import { SANDBOX_UNAVAILABLE } from '../../base/programs/confinement.ts'
import { requireProject } from '../../base/project/project.ts'
import type { Outsider } from '../../base/project/sandbox-settings.ts'
import { includeProject } from '../../base/secrets/scope.ts'
import { toPrintable } from '../../base/terminal/printable.ts'
import { describeSandboxRemedy } from '../isolate/user-commands.ts'
import { runHook } from './run-hook.ts'

const [root = '', file = '', ...args] = process.argv.slice(2)
const name = basename(file) as Outsider
const project = requireProject(root)
includeProject(project)
const input = name === 'pre-push' ? readFileSync(0, 'utf8') : ''

runHook(project, { name, file, args, input }, trapStopSignals().signal).then(
  ({ hasPassed, output }) => finish(hasPassed, output),
  (error) => {
    const { code, message, fields } = asRefusal(error)
    const way = code === SANDBOX_UNAVAILABLE ? describeSandboxRemedy(project, name) : undefined
    finish(false, [`The ${name} hook could not run: ${message}`, fields.remedy, way])
  },
)

function finish(hasPassed: boolean, output: (string | undefined)[]): void {
  const text = output.filter(Boolean).join('\n')
  if (text) process.stderr.write(`${toPrintable(text)}\n`)
  process.exitCode = hasPassed ? 0 : 1
}
