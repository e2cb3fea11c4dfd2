/** Finds the Concorde to install from. An installer always copies the release that it is part of. */
import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { Refusal } from '../../base/errors/refusal.ts'
import { readIfPresent, realPathIfPresent } from '../../base/files/files.ts'
import { summarizeStatus } from '../../base/git/status.ts'
import { bundlePath, commandTable, installedFile } from '../../base/installation/installation.ts'
import { findProject, type Project } from '../../base/project/project.ts'
import { loadBundle } from '../../cli/bundle.ts'
import type { Command } from '../../cli/command.ts'
import { PACKAGE, SOURCE_PATH_FILE } from './paths.ts'

export function isRunningFrom(folder: string): boolean {
  return realPathIfPresent(folder) === realPathIfPresent(installedFile())
}

export function isRunningFromProject({ root }: Project): boolean {
  return isRunningFrom(join(root, PACKAGE))
}

/** The package or checkout that the project's copy came from, if that is still there. */
export function findInstallSource({ root }: Project): string | undefined {
  const folder = readIfPresent(join(root, SOURCE_PATH_FILE))?.toString()
  return folder && existsSync(join(folder, bundlePath('update'))) ? folder : undefined
}

/** A command of another Concorde. A newer one knows best how to install itself. */
export function loadCommandFrom(folder: string, name: string): Command {
  const file = realPathIfPresent(resolve(folder, bundlePath(name)))
  if (file) return (loadBundle(file) as { default: Command }).default
  throw new Refusal({
    code: 'source_missing',
    detail: `${resolve(folder)} is neither a Concorde package nor a built checkout`,
    remedy: 'Name the folder that has package.json. In a checkout, first run: npm ci',
  })
}

/** A defect report names a commit, so `--develop` needs a build of exactly one commit. */
export async function requireCommittedCheckout(): Promise<void> {
  const folder = installedFile()
  const refuse = (fault: string, remedy: string) =>
    new Refusal({ code: 'develop_unavailable', detail: `${folder} ${fault}`, remedy })
  const checkout = findProject(folder)
  if (!checkout || !isRunningFrom(checkout.primary)) {
    throw refuse(
      'is not the primary worktree of a Concorde checkout',
      'Run dist/bin/concorde.cjs of that worktree.',
    )
  }
  const { commit, isDetached, isClean } = await summarizeStatus(folder)
  if (isDetached) {
    throw refuse('is not on a branch', 'Switch to its branch, and run: npm run build')
  }
  if (!isClean) {
    throw refuse('has uncommitted changes', 'Commit them, and run: npm run build')
  }
  if (commit !== commandTable().commit) {
    throw refuse('was not built from its last commit', 'There, run: npm run build')
  }
}
