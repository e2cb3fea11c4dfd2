/** Finds, in the log of a failed check, what it looked for and the sandbox did not show. */

import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, isAbsolute, join, relative, resolve } from 'node:path'
import type { HiddenNeeds } from '#schemas/check-report'
import { isFile, mayAccess, readIfPresent } from '../../../base/files/files.ts'
import { isWithin, withoutSlash } from '../../../base/files/paths.ts'
import { withHome } from '../../../base/process/environment.ts'
import { chosenConfinement } from '../../../base/programs/confinement.ts'
import type { Check } from '../../../base/project/checks-files.ts'
import type { Project } from '../../../base/project/project.ts'
import { isEnvFile } from '../../../base/secrets/secret-paths.ts'
import { readLogLines } from '../../checks/log-lines.ts'
import type { NetworkReport } from '../../network/connections.ts'
import type { RuntimePath } from '../../runtime/paths.ts'
import type { Sandbox } from '../../sandbox/sandbox.ts'
import { findPackageFolders } from './linked-packages.ts'
import { findNetworkNeeds } from './network-needs.ts'

const SAYS_MISSING =
  /ENOENT|No such file|NotFound|not (?:be )?(?:found|set|defined|exist|installed)|no module named|can(?:no|')t (?:find|open|read|stat|access|load|import|resolve)|(?:unable|failed) to|could ?n(?:o|')t|missing|undefined|unset|unbound|required|must be set|KeyError/i

const VARIABLE = /\b[A-Z][A-Z\d_]{2,}\b/g
const VARIABLE_IN_COMMAND = /(?<=\$\{?)[A-Za-z_]\w*/g
const NOT_THE_USERS = /^(?:PWD|OLDPWD|SHLVL|CONCORDE_\w+)$/

/** A log can be very long, and a person adds only a few lines at a time. */
const MOST = { lines: 200, needs: 5 }

export interface FailedAttempt {
  check: Pick<Check, 'argv' | 'network'>
  logFile: string
  sandbox: Sandbox
  /** The project paths that the check did not get, in this worktree or from the primary checkout. */
  hidden: string[]
  runtime: RuntimePath[]
  network?: NetworkReport
}

export function findHiddenNeeds(project: Project, attempt: FailedAttempt): HiddenNeeds | undefined {
  const { check, sandbox, hidden, runtime } = attempt
  const log = readLogLines(attempt.logFile)
  const complaints = log.filter((line) => SAYS_MISSING.test(line)).slice(0, MOST.lines)
  const command = check.argv.join(' ')
  const variables = [
    ...complaints.flatMap((line) => line.match(VARIABLE) ?? []),
    ...(command.match(VARIABLE_IN_COMMAND) ?? []),
  ].filter((name) => !(name in sandbox.env) && !NOT_THE_USERS.test(name))

  // A command such as `test -f FILE` prints nothing.
  const words = [...new Set([...complaints, command].flatMap(splitIntoPaths))]
  const read = [
    ...words.flatMap((word) => findHiddenInProject(project, hidden, word)),
    ...[...words, ...findPackageFolders(runtime, words)].flatMap((word) =>
      findHiddenOutside(project, sandbox, word),
    ),
    ...hidden.filter((path) => isEnvFile(path) && definesAny(project, path, variables)),
  ]
  const passEnv = variables.filter((name) => process.env[name])
  const hasWholeNetwork = chosenConfinement().name === 'copy'
  const network = findNetworkNeeds(hasWholeNetwork || check.network, log, attempt.network)

  const needs: HiddenNeeds = {
    ...(read.length > 0 && { read: firstFew(read) }),
    ...(passEnv.length > 0 && { pass_env: firstFew(passEnv) }),
    ...(network && { network: network === true || firstFew(network) }),
  }
  return Object.keys(needs).length > 0 ? needs : undefined
}

function firstFew(items: string[]): string[] {
  return [...new Set(items)].slice(0, MOST.needs)
}

/** A path in quotes may have spaces. */
function splitIntoPaths(line: string): string[] {
  const quoted = [...line.matchAll(/['"‘`]([^'"’`]+)['"’`]/g)].map(([, text = '']) => text)
  return [...quoted, ...line.split(/[\s'"‘’`=;:,()<>[\]|&]+/)]
    .map((word) => word.replace(/^\$\{?HOME\}?(?=\/)/, '~').replace(/(?<=\w)\.$/, ''))
    .filter((word) => word.length > 1 && word.length < 1000 && !word.includes('\0'))
}

/** A program names a file from any folder, and an import leaves out its ending. */
function findHiddenInProject({ root, primary }: Project, hidden: string[], word: string): string[] {
  const path = isWithin(word, root) ? relative(root, word) : word.replace(/^(?:\.\.?\/)+/, '')
  // A bare word such as "data" or "tmp" is more often prose than a path.
  if (isAbsolute(path) || !/[/.]/.test(word)) return []
  const exists = (each: string) => [root, primary].some((top) => existsSync(join(top, each)))
  return hidden
    .filter((entry) => {
      if (entry.endsWith('/')) return isWithin(path, entry) && exists(path)
      const withoutEnding = entry.replace(/(?<=[^/])\.\w+$/, '')
      const asModule = withoutEnding.replaceAll('/', '.')
      const isEnd = (whole: string, separator: string) =>
        (separator + whole).endsWith(separator + path)
      return isEnd(entry, '/') || isEnd(withoutEnding, '/') || isEnd(asModule, '.')
    })
    .map(withoutSlash)
}

function findHiddenOutside(
  { root, primary }: Project,
  { mounts }: Sandbox,
  word: string,
): string[] {
  if (!/^(?:~|\.\.)?\/[^/]/.test(word)) return []
  const path = resolve(word.startsWith('..') ? primary : root, withHome(word))
  const isShown = mounts.some(
    (mount) =>
      isWithin(mount.at, path) ||
      (isWithin(path, mount.at) &&
        (mount.kind === 'link' || (mount.kind === 'read-only' && mount.from === mount.at))),
  )
  const isOurs = [root, primary, '/proc', '/dev'].some((folder) => isWithin(path, folder))
  if (isShown || isOurs || !existsSync(path)) return []
  // The checks file is shared, so the path should hold on a teammate's machine too.
  const home = resolve(homedir())
  const parent = dirname(primary)
  const isInHome = isWithin(path, home)
  const isBeside = parent !== '/' && isWithin(path, parent) && !(isInHome && isWithin(home, parent))
  return [isBeside ? relative(primary, path) : isInHome ? `~/${relative(home, path)}` : path]
}

function definesAny({ root, primary }: Project, path: string, variables: string[]): boolean {
  const file = [root, primary].map((top) => join(top, path)).find(isFile)
  if (variables.length === 0 || !file || !mayAccess(file, 'read')) return false
  const defined =
    readIfPresent(file)
      ?.toString()
      .match(/\b\w+(?=\s*=)/g) ?? []
  return defined.some((name) => variables.includes(name))
}
