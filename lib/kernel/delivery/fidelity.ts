/** The ways in which what Git has staged can be other than what the checks read on disk. */
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Refusal } from '../../base/errors/refusal.ts'
import { digestOfFile } from '../../base/files/digest.ts'
import { statIfPresent } from '../../base/files/files.ts'
import { DIFF } from '../../base/git/changes.ts'
import { SUBMODULE_MODE } from '../../base/git/queries.ts'
import { listed } from '../../base/text/text.ts'
import type { Draft, DraftEntry } from './scratch-index.ts'

const DIFFERENCES = [
  {
    find: filteredFiles,
    cause: 'a Git filter rewrites',
    remedy:
      'Apply the filter to the files yourself, or take it off them in .gitattributes, then deliver again.',
  },
  {
    find: unstageablePaths,
    cause: 'a commit cannot hold the uncommitted work in',
    remedy: 'Commit or discard the changes inside each submodule, then deliver again.',
  },
  {
    find: strayRepositories,
    cause: 'a commit would hold none of the files of the nested repository',
    remedy: 'Delete its .git, ignore it, or register it with: git submodule add',
  },
]

export async function unfaithfulStaging(
  draft: Draft,
  entries: DraftEntry[],
): Promise<Refusal | undefined> {
  for (const { find, cause, remedy } of DIFFERENCES) {
    const paths = await find(draft, entries)
    if (paths.length === 0) continue
    return new Refusal({
      code: 'staged_unvalidated',
      reason: 'decision',
      explanation: 'a delivery holds exactly what was validated',
      detail: `the commit would differ from what was validated: ${cause} ${listed(paths)}`,
      remedy,
    })
  }
  return undefined
}

/** A file is kept if Git stores its bytes, or gives them back on checkout, as Git LFS does. */
async function filteredFiles(draft: Draft, entries: DraftEntry[]): Promise<string[]> {
  const onDisk = (path: string) => join(draft.root, path)
  const files = entries.filter(({ path, mode }) => mode && statIfPresent(onDisk(path))?.isFile())
  const input = files.map(({ path }) => `${quoted(path)}\n`).join('')
  const unfiltered = await draft.git(['hash-object', '--no-filters', '--stdin-paths'], { input })
  const objects = unfiltered.split('\n')
  const converted = files.flatMap(({ path, object }, index) =>
    object === objects[index] ? [] : path,
  )
  if (converted.length === 0) return []

  const checkout = draft.scratch.folder('checkout')
  await draft.git(['checkout-index', `--prefix=${checkout}/`, '-z', '--stdin'], {
    input: converted.map((path) => `${path}\0`).join(''),
  })
  return converted.filter((path) => !isSameButForLineEnds(onDisk(path), join(checkout, path)))
}

function unstageablePaths(draft: Draft): Promise<string[]> {
  return draft.gitList([...DIFF, '--name-only'])
}

async function strayRepositories(draft: Draft, entries: DraftEntry[]): Promise<string[]> {
  const links = entries.filter(({ mode }) => mode === SUBMODULE_MODE).map(({ path }) => path)
  if (links.length === 0) return []
  const query = ['config', '-z', '--file', '.gitmodules', '--get-regexp', '^submodule\\..*\\.path$']
  const registered = await draft.git(query, { answers: [1] })
  return links.filter((path) => !registered.includes(`\n${path}\0`))
}

function isSameButForLineEnds(left: string, right: string): boolean {
  const textOf = (file: string) => readFileSync(file, 'latin1').replaceAll('\r\n', '\n')
  return digestOfFile(left) === digestOfFile(right) || textOf(left) === textOf(right)
}

/** `hash-object` has no -z, but reads a path in C's quotes. */
function quoted(path: string): string {
  return `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`
}
