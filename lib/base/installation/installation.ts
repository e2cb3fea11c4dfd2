import { join } from 'node:path'
import { Refusal } from '../errors/refusal.ts'
import { readStoredFile, unlessDamaged } from '../files/stored.ts'
import { isObject, jsonOrUndefined } from '../json/json.ts'
import type { Part } from '../parts.ts'

/** One executable, as the build lists it in dist/commands.json. */
export interface CommandEntry {
  name: string
  part: Part
  summary: string
}

export interface CommandTable {
  version: string
  /** What it was built from. Null outside Git, and with uncommitted changes. */
  commit: string | null
  commands: CommandEntry[]
  /** The files of the installation that each part needs. */
  files: Record<Part, string[]>
}

/** A program of ours that an agent runs or loads. The build bundles it on its own. */
export interface InnerProgram {
  source: string
  /** In the installation. It is a module if it ends in `.mjs`. */
  bundle: string
  /** It runs where the installation is, so it loads the large packages from there. None may be a compressed one. */
  sharesPackages?: boolean
}

/** A file of the running Concorde. Every bundle lies two folders below the installation's top. */
export function installedFile(...segments: string[]): string {
  return join(__dirname, '..', '..', ...segments)
}

export const DISPATCHER = 'dist/bin/concorde.cjs'
export const RUNS_BUNDLE = 'dist/lib/part-method.cjs'
/** Answers the hook before an edit where it can, far sooner than the command `guard` would load. */
export const GUARD_FRONT = 'dist/lib/guard-front.cjs'
export const COMMAND_TABLE = 'dist/commands.json'
/** Compressed with Brotli, since it would be a ninth of the package. */
export const JQ_WASM = 'dist/lib/jq.wasm.br'
export const FLOCK_ADDONS = 'share/flock/'
export const REAPERS = 'share/reaper/'
export const PYTHON_STARTUP = 'share/sitecustomize.py'

export function commandTable(): CommandTable {
  const file = installedFile(COMMAND_TABLE)
  const table = readCommandTable(file)
  if (table) return table
  throw damagedInstallation(file)
}

/** Undefined if the file is missing or damaged. */
export function readCommandTable(file: string): CommandTable | undefined {
  const bytes = unlessDamaged(() => readStoredFile(file, 'not_installed'))
  const table = jsonOrUndefined(bytes?.toString() ?? '')
  const isSound = isObject(table) && Array.isArray(table.commands) && isObject(table.files)
  return isSound ? (table as unknown as CommandTable) : undefined
}

/** A damaged installation cannot repair itself, since it is its own source. */
export function damagedInstallation(file: string): Refusal {
  return new Refusal({
    code: 'not_installed',
    reason: 'environment',
    detail: 'this file of Concorde itself is damaged or unreadable',
    remedy: 'From another Concorde package or checkout, install it again with: concorde install',
    location: { path: file },
  })
}

/** The command that a command line's first two words, or else its first, name. */
export function commandNamed(commands: CommandEntry[], [first, second]: string[]) {
  return (
    commands.find(({ name }) => name === `${first} ${second}`) ??
    commands.find(({ name }) => name === first)
  )
}

/** `task open` is the executable `concorde-task-open`. */
export function executableName(command: string): string {
  return `concorde-${command.replaceAll(' ', '-')}`
}

export function bundlePath(command: string): string {
  // `node --test` would run a file whose name ends in "-test" as one of the project's tests.
  return `dist/bin/${executableName(command).replace(/-test$/, '-test.command')}.cjs`
}
