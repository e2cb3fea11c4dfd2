/** Patches of folders that are in no repository. No setting, attribute or filter applies to their files. */

import { existsSync, mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { replaceFile } from '../files/files.ts'
import type { Scratch } from '../files/scratch.ts'
import { findPrefix } from '../project/subfolder.ts'
import { shellCommand } from '../text/text.ts'
import { git, gitList, joinWithNul, runGit } from './call.ts'
import { parseLineCounts } from './diff.ts'
import { readObjectFormat } from './objects.ts'

const NO_USER_SETTINGS = {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_COUNT: '0',
  GIT_CONFIG_PARAMETERS: "'core.attributesFile=/dev/null'",
  GIT_ATTR_NOSYSTEM: '1',
  GIT_DIFF_OPTS: '',
}

/** The patch from the folder `a` in `parent` to the folder `b` there. It applies in the project at `root`. */
export async function createFolderPatch(root: string, parent: string, scratch: Scratch) {
  const env = await createEmptyRepository(root, scratch.folder('git'))
  // The folders' names serve as the patch's prefixes.
  const flags = ['--no-index', '--no-ext-diff', '--no-prefix', '--no-renames', '--binary']
  // Not --output, which would leave half a patch on a full disk.
  return (await runGit(parent, ['diff', ...flags, 'a', 'b'], { env, answers: [1] })).stdout
}

/** Applies the file `patch` of the project at `root` in `folder`, and returns the paths that it changed. */
export async function applyFolderPatch(
  root: string,
  folder: string,
  patch: string,
  scratch: Scratch,
) {
  const env = {
    ...(await createEmptyRepository(root, scratch.folder('git'))),
    GIT_WORK_TREE: folder,
  }
  const apply = ['apply', '--whitespace=nowarn', patch]
  const counts = parseLineCounts(await gitList(folder, [...apply, '--numstat', '-z'], { env }))
  await git(folder, apply, { env })
  return [...counts.keys()]
}

/**
 * A plain `git apply` compares a patch with what Git would store, such as an LFS pointer, and not
 * with the file. If that may affect any of `paths`, this puts an empty repository beside the patch, with
 * which `patchCommand` has Git take the files as they are. `hasCrlf` is whether one has CRLF line ends.
 */
export async function preparePatchCommand(
  root: string,
  patch: string,
  paths: string[],
  hasCrlf: boolean,
) {
  const args = ['check-attr', '-z', '--stdin', 'filter', 'ident', 'working-tree-encoding']
  const input = joinWithNul(paths.map((path) => `./${path}`))
  const values = (await gitList(root, args, { input })).filter((_, index) => index % 3 === 2)
  if (!hasCrlf && values.every((value) => value === 'unspecified' || value === 'unset')) return
  mkdirSync(repositoryBeside(patch), { recursive: true })
  await createEmptyRepository(root, repositoryBeside(patch))
}

/** The command line with which a user applies `patch`. In a subfolder, Git would skip files without `-C`. */
export function patchCommand(root: string, patch: string, flags: string[] = []): string {
  const repository = repositoryBeside(patch)
  const unfiltered = existsSync(repository) ? [`--git-dir=${repository}`, '--work-tree=.'] : []
  const prefix = unfiltered.length > 0 ? '' : findPrefix(root)
  return shellCommand([
    'git',
    '-C',
    root,
    ...unfiltered,
    'apply',
    '--whitespace=nowarn',
    ...(prefix ? [`--directory=${prefix}`] : []),
    ...flags,
    patch,
  ])
}

/** Where `preparePatchCommand` puts its repository. A copy of the patch needs a copy of that too. */
export function repositoryBeside(patch: string): string {
  return join(dirname(patch), 'unfiltered.git')
}

/** Returns the variables with which Git uses that repository, and treats files as plain bytes. */
async function createEmptyRepository(root: string, folder: string) {
  const env = { ...NO_USER_SETTINGS, GIT_DIR: folder }
  // A binary patch names its sides by their hashes, and applies only if they are of the project's kind.
  const hash = await readObjectFormat(root)
  await git(folder, ['init', '--bare', '--template=', `--object-format=${hash}`], { env })
  replaceFile(join(folder, 'info/attributes'), '* -text -ident -filter !working-tree-encoding\n')
  return env
}
