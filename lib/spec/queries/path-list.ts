import { Refusal } from '../../base/errors/refusal.ts'
import { decodeText } from '../../base/text/text.ts'
import { readNamedFile } from '../../cli/read.ts'

/** How Git prints an unusual path when it is not given -z. */
const QUOTED_BY_GIT = /^".*\\.*"$/

/** The paths in a file, one a line or, when `isNulSeparated`, each ended by a NUL. */
export async function readPathList(file: string, isNulSeparated: boolean): Promise<string[]> {
  const { bytes, name } = await readNamedFile(file)
  const text = decodeText(bytes, name)
  const refuse = (detail: string, remedy: string, line?: number) =>
    new Refusal({ code: 'invalid_input', detail, remedy, location: { path: name, line } })

  const hasNul = text.includes('\0')
  if (hasNul && !isNulSeparated) throw refuse('the paths are separated by NUL', 'Add -z.')
  if (!hasNul && isNulSeparated && text.includes('\n')) {
    throw refuse('the paths are separated by line ends, not by NUL', 'Leave out -z.')
  }
  const paths = text.split(isNulSeparated ? '\0' : '\n')
  const quoted = isNulSeparated ? -1 : paths.findIndex((path) => QUOTED_BY_GIT.test(path))
  if (quoted < 0) return paths.filter((path) => path.trim() !== '')
  const remedy = 'Give -z both to Git and to this command.'
  throw refuse(`Git has quoted the path ${paths[quoted]}`, remedy, quoted + 1)
}
