/** Reads blobs and trees. */

import { resolve } from 'node:path'
import { toPathFromTop } from '../project/subfolder.ts'
import { ANY_LINE_ENDS, git, gitLines, gitList, prefixOf, type Repo, runGit } from './call.ts'

export const LINK_MODE = '120000'
export const SUBMODULE_MODE = '160000'

export interface TreeEntry {
  path: string
  mode: string
  object: string
}

/** The files of a commit, at every depth. `below` narrows them to one folder. */
export async function listTree(
  root: string,
  revision: string,
  { below }: { below?: string } = {},
): Promise<TreeEntry[]> {
  const lines = await gitList(root, [
    'ls-tree',
    '-z',
    '-r',
    '--',
    revision,
    ...(below ? [below] : []),
  ])
  return lines.map((line) => {
    const tab = line.indexOf('\t')
    const object = line.slice(line.indexOf(' ', 7) + 1, tab)
    return { path: line.slice(tab + 1), mode: line.slice(0, 6), object }
  })
}

/** The content of each named blob (an object id, or `commit:path`), by one call to Git. */
export async function readBlobs(repo: Repo, names: string[]): Promise<(Buffer | undefined)[]> {
  if (names.length === 0) return []
  // Git reads one name from each line, so a name with a line end counts as missing.
  const prefix = prefixOf(repo)
  const fromTop = (name: string) =>
    prefix ? name.replace(/(?<=^(?::\d|[^:]+):).*/, (path) => toPathFromTop(prefix, path)) : name
  const input = names.map((name) => (name.includes('\n') ? '\n' : `${fromTop(name)}\n`)).join('')
  const { stdout } = await runGit(repo, ['cat-file', '--batch', '--buffer'], { input })
  return splitBlobs(stdout, names.length)
}

/** The `count` answers in the output of `git cat-file --batch`. */
export function splitBlobs(stdout: Buffer, count: number): (Buffer | undefined)[] {
  let offset = 0
  return Array.from({ length: count }, () => {
    const start = stdout.indexOf('\n', offset) + 1
    const header = /^\w+ (\w+) (\d+)\n$/.exec(stdout.toString('utf8', offset, start))
    offset = header ? start + Number(header[2]) + 1 : start
    return header?.[1] === 'blob' ? stdout.subarray(start, offset - 1) : undefined
  })
}

/** In bytes. An object that the repository lacks, such as a submodule's commit, counts as 0. */
export async function sumObjectSizes(root: string, objects: string[]): Promise<number> {
  return (await readObjectSizes(root, objects)).reduce((sum, size) => sum + size, 0)
}

/** The same for each object by itself. */
export async function readObjectSizes(root: string, objects: string[]): Promise<number[]> {
  if (objects.length === 0) return []
  const input = objects.map((object) => `${object}\n`).join('')
  const args = ['cat-file', '--batch-check=%(objectsize)', '--buffer']
  const sizes = await gitLines(root, args, { input })
  return sizes.map((size) => Number(size) || 0)
}

/** Maps those `objects` that the repository has to their full ids. They may be abbreviated. */
export async function findExistingObjects(root: string, objects: string[]) {
  const input = objects.map((object) => `${object}\n`).join('')
  const args = ['cat-file', '--batch-check=%(objectname)']
  // Git would otherwise ask the remote of a partial clone for each missing object.
  const env = { GIT_NO_LAZY_FETCH: '1' }
  const lines = objects.length > 0 ? await gitLines(root, args, { input, env }) : []
  const answers = lines.map((line, index) => [objects[index], line] as const)
  return new Map(answers.filter(([, line]) => !line.includes(' ')))
}

/** The object id that each file would have if Git stored its bytes with no filter or conversion. */
export function hashUnfilteredFiles(root: string, paths: string[]): Promise<string[]> {
  // This command has no -z, but reads a path that is quoted as in C.
  const quote = (path: string) => `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`
  const input = paths.map((path) => `${quote(resolve(root, path))}\n`).join('')
  return gitLines(root, ['hash-object', '--no-filters', '--stdin-paths'], { input })
}

/** `sha1` or `sha256`. */
export function readObjectFormat(root: string): Promise<string> {
  return git(root, ['rev-parse', '--show-object-format'])
}

/** Stores `file` as Git would store it at the project's `path`, with that one's filters. Returns its id. */
export function storeFileAs(root: string, file: string, path: string): Promise<string> {
  return git(root, ['hash-object', '-w', `--path=${path}`, '--', file], {
    settings: [ANY_LINE_ENDS],
  })
}
