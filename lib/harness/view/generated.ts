import { parentOf } from '../../base/files/paths.ts'
import { listTrackedFiles } from '../../base/git/list-files.ts'
import { covers } from '../../base/ownership/entries.ts'
import { type Levels, RANK } from '../../base/ownership/levels.ts'
import type { GeneratedFile } from '../../kernel/runtime/generated.ts'
import { isCode } from '../../kernel/runtime/generated-signs.ts'

/**
 * Generated code reveals the code that it was made from. So it is shown only if the grant can read
 * the code in the same folder or, if that folder has none, all the code below it.
 */
export async function selectReadableGenerated(
  root: string,
  levels: Levels,
  generated: GeneratedFile[],
): Promise<GeneratedFile[]> {
  if (generated.length === 0) return []
  const code = (await listTrackedFiles(root)).filter(isCode)
  const mayReadAround = (folder: string) => {
    const below = code.filter((path) => covers(folder, path))
    const beside = below.filter((path) => parentOf(path) === folder)
    const around = beside.length > 0 ? beside : below
    return around.length > 0 && around.every((path) => RANK[levels.of(path)] >= RANK.ro)
  }
  const readable = new Set(
    [...new Set(generated.map(({ beside }) => beside))].filter(mayReadAround),
  )
  // A file that the grant names itself is shown at the grant's level instead.
  const isGranted = ({ path, isBorrowed }: GeneratedFile) =>
    isBorrowed ? ['rw', 'names'].includes(levels.exact(path) ?? '') : levels.exact(path)
  return generated.filter((file) => readable.has(file.beside) && !isGranted(file))
}
