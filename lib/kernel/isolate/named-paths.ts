/** The further paths that a check's own definition shows to it. */

import { existsSync } from 'node:fs'
import { dirname, isAbsolute, join, relative, resolve } from 'node:path'
import { isWithin } from '../../base/files/paths.ts'
import { withHome } from '../../base/process/environment.ts'
import { findProgram } from '../../base/process/search-path.ts'
import type { Check } from '../../base/project/checks-files.ts'
import type { Project } from '../../base/project/project.ts'
import { findTop } from '../../base/project/subfolder.ts'
import { needsOfProgram, needsOfVirtualEnvironment } from '../machine/toolchains.ts'

export interface NamedPaths {
  /** Project paths. */
  inProject: string[]
  /** Absolute paths. */
  outside: string[]
}

/** A relative path starts at the primary checkout, so that `../library` is the same in every worktree. */
export function resolveNamedPaths(
  { root, primary }: Project,
  { read, argv }: Pick<Check, 'read' | 'argv'>,
): NamedPaths {
  const paths = read.map((path) => resolve(primary, withHome(path)))
  const isInProject = (path: string) => path !== primary && isWithin(path, primary)
  const programs = argv
    .filter((word) => isAbsolute(word) && !isWithin(word, root) && findProgram(word))
    .flatMap(needsOfNamedProgram)
  // Another folder of the same repository is also needed at its place beside this worktree's project.
  const beside = paths
    .filter((path) => !isWithin(path, primary) && isWithin(path, findTop(primary)))
    .map((path) => resolve(root, relative(primary, path)))
    .filter((path) => root !== primary && existsSync(path))
  return {
    inProject: paths.filter(isInProject).map((path) => relative(primary, path)),
    outside: [...[...paths, ...programs].filter((path) => !isWithin(path, primary)), ...beside],
  }
}

/** An interpreter may belong to a virtual environment outside the project, as Poetry's does. */
export function needsOfNamedProgram(program: string): string[] {
  const environment = dirname(dirname(program))
  return existsSync(join(environment, 'pyvenv.cfg'))
    ? [environment, ...needsOfVirtualEnvironment(environment)]
    : [program, ...needsOfProgram(program)]
}
