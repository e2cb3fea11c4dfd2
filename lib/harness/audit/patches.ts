import { chmodSync, mkdirSync, renameSync, rmSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import type { ViewAudit } from '#schemas/view-audit'
import { isLinked, replaceFile, statIfPresent } from '../../base/files/files.ts'
import type { Scratch } from '../../base/files/scratch.ts'
import { git, gitList, runGit } from '../../base/git/run.ts'
import { type Item, writeItemWithFolders } from '../view/items.ts'
import type { Stage } from '../view/stage.ts'
import type { ViewChange } from './view-changes.ts'

/** The user's settings, attributes and variables must not shape a patch. */
const PLAIN_GIT = {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_COUNT: '0',
  GIT_CONFIG_PARAMETERS: "'core.attributesFile=/dev/null'",
  GIT_ATTR_NOSYSTEM: '1',
  GIT_DIFF_OPTS: '',
}

/** Keeps changes that were not applied in `folder`, those within the grant apart from the rest. */
export async function keepPatches(
  root: string,
  changes: ViewChange[],
  violating: Set<string>,
  folder: string,
  scratch: Scratch,
): Promise<ViewAudit['patches']> {
  const keep = (name: string, isOutside: boolean) => {
    const part = changes.filter(({ path }) => violating.has(path) === isOutside)
    return part.length === 0 ? null : writePatch(root, join(folder, name), part, scratch)
  }
  return { granted: await keep('granted.patch', false), outside: await keep('outside.patch', true) }
}

/** Makes the changes of a kept patch in a fresh stage, so that they count as the next round's own. */
export async function patchStage(
  root: string,
  stage: Stage,
  patch: string,
  scratch: Scratch,
): Promise<void> {
  const env = { ...(await emptyRepository(root, scratch)), GIT_WORK_TREE: stage.path }
  const apply = ['apply', '--whitespace=nowarn', patch]
  const touched = await gitList(stage.path, [...apply, '--numstat', '-z'], { env })
  await git(stage.path, apply, { env })
  // Git removes a folder that it has emptied, and a mount may need it.
  const folders = stage.mounts.map(({ at }) => join(stage.path, relative(root, at)))
  for (const folder of folders) if (!statIfPresent(folder)) mkdirSync(folder, { recursive: true })
  // Of a mode, a patch holds only whether the file is executable.
  for (const path of touched.map((line) => line.replace(/^\S+\t\S+\t/, ''))) {
    const [before, stats] = [stage.items.get(path), statIfPresent(join(stage.path, path))]
    const isSameKind =
      before?.kind === 'file' && stats?.isFile() && !((before.mode ^ stats.mode) & 0o100)
    if (isSameKind) chmodSync(join(stage.path, path), before.mode)
  }
}

/** Where no patch has room, the stage itself is kept, less what did not change. That takes none. */
export function keepFiles(changes: ViewChange[], stage: Stage, scratch: Scratch): string {
  const changed = new Set(changes.flatMap(({ path, after }) => (after ? path : [])))
  for (const path of stage.items.keys()) {
    const file = join(stage.path, path)
    // By way of a link that the program has made, the path could lead anywhere.
    const isPlain = !isLinked(dirname(file)) && statIfPresent(file)?.isDirectory() === false
    if (isPlain && !changed.has(path)) rmSync(file)
  }
  const kept = `${scratch.path}-kept`
  renameSync(stage.path, kept)
  return kept
}

/** Gives null where a patch can hold none of the changes, as with a FIFO. */
async function writePatch(root: string, file: string, changes: ViewChange[], scratch: Scratch) {
  const sides = scratch.folder('patch')
  for (const side of ['a', 'b']) mkdirSync(join(sides, side))
  const write = (side: string, path: string, item: Item | undefined) => {
    const readable = item?.kind === 'file' ? { ...item, mode: item.mode | 0o400 } : item
    if (readable) writeItemWithFolders(join(sides, side, path), readable)
  }
  for (const { path, before, after } of changes) {
    write('a', path, before)
    write('b', path, after)
  }
  // The folders' names serve as the patch's prefixes.
  const flags = ['--no-index', '--no-ext-diff', '--no-prefix', '--no-renames', '--binary']
  const env = await emptyRepository(root, scratch)
  // Not --output, which would leave half a patch on a full disk.
  const { stdout } = await runGit(sides, ['diff', ...flags, 'a', 'b'], { env, answers: [1] })
  if (stdout.length === 0) return null
  replaceFile(file, stdout)
  return file
}

/** The variables with which Git treats files as plain bytes, whatever the project's attributes say. */
async function emptyRepository(root: string, scratch: Scratch): Promise<Record<string, string>> {
  const folder = scratch.folder('git')
  const env = { ...PLAIN_GIT, GIT_DIR: folder }
  // A binary patch names its sides by their hashes, and applies only if they are of the project's kind.
  const hash = await git(root, ['rev-parse', '--show-object-format'])
  await git(folder, ['init', '--bare', '--template=', `--object-format=${hash}`], { env })
  replaceFile(join(folder, 'info/attributes'), '* -text -ident !working-tree-encoding\n')
  return env
}
