import { existsSync } from 'node:fs'
import { bundlePath, type CommandEntry, installedFile } from '../base/installation.ts'
import { installedParts } from '../base/parts.ts'
import { loadBundle } from './bundle.ts'
import type { Command } from './command.ts'

/** Whether the running installation has the command, and the project's receipt names its part. */
export function isAvailable({ name, part }: CommandEntry, root: string | undefined): boolean {
  const named = part === 'distribution' || installedParts(root).includes(part)
  return named && existsSync(installedFile(bundlePath(name)))
}

/** Loads another executable into this process, which spares a second start of Node. */
export function loadCommand(name: string): Command {
  return (loadBundle(installedFile(bundlePath(name))) as { default: Command }).default
}
