import { join } from 'node:path'
import type { Refusal } from '../../base/errors/refusal.ts'
import { listIfPresent, replaceFile } from '../../base/files/files.ts'
import { isWithin, pathProblem } from '../../base/files/paths.ts'
import { Scratch } from '../../base/files/scratch.ts'
import {
  CHECKS_FOLDER,
  type Check,
  type ChecksFile,
  missingInputs,
  readChecksFiles,
} from '../../base/project/checks-files.ts'
import type { Specs } from './model.ts'

/** The checks files that lie beside these Specs, in the worktree or in their commit. */
export async function readChecksIn(specs: Specs): Promise<ChecksFile[]> {
  const { tree, registry, faults } = specs
  const modules = faults.isEmpty
    ? [...specs.modules.keys()]
    : registry.value.modules.map(({ id }) => id)
  const isChecksFile = (path: string) => isWithin(path, CHECKS_FOLDER)
  const edited = [...tree.edited].filter(isChecksFile)
  if (tree.commit === undefined && edited.length === 0) return readChecksFiles(tree.root, modules)
  const stored =
    tree.commit === undefined
      ? listIfPresent(join(tree.root, CHECKS_FOLDER)).map(({ name }) => `${CHECKS_FOLDER}/${name}`)
      : (await tree.tracked()).filter(isChecksFile)
  const paths = [...new Set([...stored, ...edited])].filter((path) => tree.kind(path) !== 'missing')
  if (paths.length === 0) return []
  await tree.prefetch(paths)
  using scratch = new Scratch()
  for (const path of paths) {
    // A link is read as an empty file, which is a fault as the link would be.
    replaceFile(join(scratch.path, path), tree.kind(path) === 'file' ? tree.content(path) : '')
  }
  return readChecksFiles(scratch.path, modules)
}

/** No commit has an input that Git ignores, so that is looked for in the worktree. */
export async function findMissingInputs({ tree }: Specs, check: Check): Promise<Refusal[]> {
  if (tree.commit === undefined) {
    const isEdited = (path: string) => [...tree.edited].some((each) => isWithin(each, path))
    return missingInputs(tree.root, check, (path) => (isEdited(path) ? tree.kind(path) : undefined))
  }
  const ignored = await tree.ignoredEntries(check.inputs.filter((path) => !pathProblem(path)))
  return missingInputs(tree.root, check, (path) =>
    ignored.has(path) ? undefined : tree.kind(path),
  )
}
