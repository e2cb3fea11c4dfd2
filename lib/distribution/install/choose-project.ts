/** Decides whether a new project is the whole repository, or a subfolder of it. */
import { existsSync, mkdirSync, realpathSync, statSync } from 'node:fs'
import { join, relative } from 'node:path'
import { Refusal } from '../../base/errors/refusal.ts'
import { matchIgnoreRules } from '../../base/git/ignore-rules.ts'
import { isSparseCheckout } from '../../base/git/sparse-checkout.ts'
import { RECEIPT } from '../../base/parts.ts'
import { CONFIG } from '../../base/project/file-names.ts'
import type { Project } from '../../base/project/project.ts'
import { findTop, mayBeProject } from '../../base/project/subfolder.ts'
import { openProject } from '../../base/recovery/recover-project.ts'
import { shellCommand } from '../../base/text/text.ts'

const MANIFESTS = [
  ...['package.json', 'deno.json', 'pyproject.toml', 'setup.py', 'go.mod', 'Cargo.toml'],
  ...['pom.xml', 'build.gradle', 'build.gradle.kts', 'Gemfile', 'composer.json'],
]

export interface ProjectChoice {
  /** Where the project is, or will be. */
  root: string
  isSubfolder: boolean
  /** For a user who did not stand in that folder, or may have meant another. */
  notice?: string
  /** Marks a new subfolder as a project, so call it only when nothing is left to refuse. */
  open(): Project
}

/** `folder` starts a project of its own if `wantsOwn` says so, and no project is around it yet. */
export async function chooseProject(
  folder: string,
  command: string,
  wantsOwn: (folder: string) => boolean,
): Promise<ProjectChoice> {
  const around = openProject(folder)
  const [here, top] = [realpathSync(folder), findTop(around.root)]
  const isTaken = [RECEIPT, CONFIG].some((path) => existsSync(join(around.root, path)))
  const mayBeOwn =
    here !== around.root && !isTaken && statSync(here).isDirectory() && mayBeProject(top, here)
  if (!mayBeOwn || !wantsOwn(here)) {
    const own = shellCommand(['concorde', command, here])
    const notice = mayBeOwn
      ? `The project is the repository's root, ${around.root}. For one in this subfolder alone, uninstall, and run: ${own}`
      : `The project's root is ${around.root}, which holds this folder.`
    const isSubfolder = around.root !== top
    return {
      root: around.root,
      isSubfolder,
      ...(here !== around.root && { notice }),
      open: () => around,
    }
  }
  await requireUsableSubfolder(top, relative(top, here))
  return {
    root: here,
    isSubfolder: true,
    notice: `The project is the subfolder ${relative(top, here)}/ of its repository. Run Concorde's commands there.`,
    open() {
      mkdirSync(join(here, '.concorde'), { recursive: true })
      return openProject(here)
    },
  }
}

export function hasManifest(folder: string): boolean {
  return MANIFESTS.some((name) => existsSync(join(folder, name)))
}

async function requireUsableSubfolder(top: string, path: string): Promise<void> {
  const refuse = (detail: string, remedy: string) =>
    new Refusal({ code: 'subfolder_unsupported', detail, remedy })
  if (isSparseCheckout(top)) {
    throw refuse(
      'a subfolder of a sparse checkout cannot be set up',
      'Set it up in a full checkout, and commit the result.',
    )
  }
  if ((await matchIgnoreRules(top, [path])).size > 0) {
    throw refuse(
      `Git ignores ${path}/`,
      'Name a folder that Git tracks, or make this one a repository: git init',
    )
  }
}
