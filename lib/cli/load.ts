import { existsSync } from 'node:fs'
import type { Refusal } from '../base/errors/refusal.ts'
import {
  bundlePath,
  type CommandEntry,
  commandTable,
  installedFile,
} from '../base/installation/installation.ts'
import { installedParts, partMissing } from '../base/parts.ts'
import { loadBundle } from './bundle.ts'
import type { Command } from './command.ts'

/** Whether the running installation has the command, and the project's receipt names its part. */
export function isAvailable({ name, part }: CommandEntry, root: string | undefined): boolean {
  const named = part === 'distribution' || installedParts(root).includes(part)
  return named && existsSync(installedFile(bundlePath(name)))
}

/** The refusal for a command that the project does not have. */
export function missingPart(root: string | undefined, name: string): Refusal | undefined {
  const entry = commandTable().commands.find((each) => each.name === name)
  return entry && !isAvailable(entry, root) ? partMissing(name, entry.part) : undefined
}

/** Loads another executable into this process, which spares a second start of Node. */
export function loadCommand(name: string): Command {
  return (loadBundle(installedFile(bundlePath(name))) as { default: Command }).default
}
