import { existsSync } from 'node:fs'
import type { Refusal } from '../base/errors/refusal.ts'
import {
  bundlePath,
  type CommandEntry,
  commandTable,
  damagedInstallation,
  installedFile,
  RUNS_BUNDLE,
} from '../base/installation/installation.ts'
import { installedParts, type Part, partMissing } from '../base/parts.ts'
import { findLoadedBundle, loadBundle } from './bundle.ts'
import type { Command } from './command.ts'

/** A project's root, whose receipt names its parts, or the parts themselves. Undefined means all. */
type Installed = string | Part[] | undefined

/** What a part's bundle exports: a loader for each command, by its name. */
export type CommandLoaders = Record<string, () => { default: Command }>

/** Whether the running installation has the command, and the project has its part. */
export function isAvailable({ name, part }: CommandEntry, installed: Installed): boolean {
  const parts = () => (Array.isArray(installed) ? installed : installedParts(installed))
  const named = part === 'distribution' || parts().includes(part)
  return named && existsSync(installedFile(bundlePath(name)))
}

export function hasPart(root: string, part: Part): boolean {
  return commandTable().commands.some((entry) => entry.part === part && isAvailable(entry, root))
}

/** The refusal for a command that the project does not have. */
export function missingPart(installed: Installed, name: string): Refusal | undefined {
  const entry = commandTable().commands.find((each) => each.name === name)
  return entry && !isAvailable(entry, installed) ? partMissing(name, entry.part) : undefined
}

/** Loads another executable into this process, which spares a second start of Node. */
export function loadCommand(name: string): Command {
  // The bundle of the runs also holds the commands that they call most.
  const atHand = findLoadedBundle(installedFile(RUNS_BUNDLE)) as CommandLoaders | undefined
  if (atHand?.[name]) return atHand[name]().default
  const file = installedFile(bundlePath(name))
  const command = (loadBundle(file) as { default?: Command }).default
  if (command) return command
  throw damagedInstallation(file)
}
