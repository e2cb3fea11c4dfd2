/** Patches of folders that are in no repository. No setting, attribute or filter applies to their files. */
import { join } from 'node:path'
import { replaceFile } from '../files/files.ts'
import type { Scratch } from '../files/scratch.ts'
import { git, gitList, runGit } from './call.ts'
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
  const env = await createEmptyRepository(root, scratch)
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
  const env = { ...(await createEmptyRepository(root, scratch)), GIT_WORK_TREE: folder }
  const apply = ['apply', '--whitespace=nowarn', patch]
  const counts = parseLineCounts(await gitList(folder, [...apply, '--numstat', '-z'], { env }))
  await git(folder, apply, { env })
  return [...counts.keys()]
}

/** Returns the variables with which Git uses that repository, and treats files as plain bytes. */
async function createEmptyRepository(root: string, scratch: Scratch) {
  const folder = scratch.folder('git')
  const env = { ...NO_USER_SETTINGS, GIT_DIR: folder }
  // A binary patch names its sides by their hashes, and applies only if they are of the project's kind.
  const hash = await readObjectFormat(root)
  await git(folder, ['init', '--bare', '--template=', `--object-format=${hash}`], { env })
  replaceFile(join(folder, 'info/attributes'), '* -text -ident !working-tree-encoding\n')
  return env
}
